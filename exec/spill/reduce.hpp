#pragma once

// Work on the rows of each key, where the rows of one key can be made fewer as they come.

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "exec/spill/feed.hpp"

namespace rabbet {

/// Both steps may throw `LimitReached`, and are then tried on fewer rows.
struct Reduction {
  std::vector<std::size_t> keys;
  /// To rows of the same schema that can stand in for these, with few for each key.
  std::function<Table(const Table&)> combine = {};
  /// Takes all the rows of some keys, or if `whole` of every key.
  std::function<Table(const Table&, bool whole)> finish = {};
  bool may_split = true;
};

struct Reduced {
  Table table;
  bool whole = false;  ///< There is no other part.
};

struct ReductionRecord {
  std::uint64_t rows = 0;              ///< Read.
  Strategy strategy = Strategy::hash;  ///< Of the last step.
  std::size_t parts = 0;
  std::size_t levels = 0;  ///< Of partitions.
};

/// Combines rows while that keeps them in memory, and partitions them once it does not. Each step
/// sees its rows in input order. The room and the record must outlive the generator.
Generator<Reduced> reduce(const Room& room, Feed feed, Reduction reduction,
                          ReductionRecord& record);

/// Keeps the first row of each key.
Reduction first_rows(const Room& room, std::vector<std::size_t> keys, const Hints& hints,
                     ReductionRecord& record);

/// The reduced rows, in any order, for a reduction that keeps the schema. They are spooled, so that
/// their reader has the room to itself.
Feed reduced_feed(const Room& room, Feed feed, Reduction reduction);

/// Such as "64 tables, 1 level of partitions".
std::string describe_levels(std::size_t tables, std::size_t levels);

}  // namespace rabbet
