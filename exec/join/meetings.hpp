#pragma once

// Hybrid hash partitioning: cuts a join of any size into joins whose build side fits in memory.

#include <cstddef>
#include <memory>

#include "exec/join/spec.hpp"
#include "exec/spill/copies.hpp"
#include "exec/spill/feed.hpp"

namespace rabbet {

/// A table in memory, and every row of the other side that could match it. The results of a join's
/// meetings, each taken as a join of its own, make up the result of the whole.
struct Meeting {
  JoinJob job;  ///< Only the build side has its rows here.
  Side build = Side::right;
  std::shared_ptr<const KeyTable> table;
  std::shared_ptr<const Copier> build_rows;  ///< Null if the result has none.
  Feed* probe = nullptr;                     ///< Lasts until the next meeting is asked for.
  bool whole = false;                        ///< There is no other meeting.
  bool leftovers_only = false;               ///< Another meeting gives its pairs.
};

/// What the partitioning came to, for the plan.
struct MeetingRecord {
  Side build = Side::right;
  Strategy strategy = Strategy::hash;  ///< Of the table, if there was only one.
  std::size_t tables = 0;
  std::size_t largest_table_bytes = 0;
  std::size_t levels = 0;  ///< Of partitions.
  std::size_t blocks = 0;
  Sides<std::uint64_t> rows{};  ///< Read from each input.
};

/// Throws a `ValueError` for hints that need whole tables.
void check_streamable(const Hints& hints, const JoinSpec& spec);

/// The room and the record must outlive the generator.
Generator<Meeting> meetings(const Room& room, JoinSpec spec, Sides<Feed> feeds, Hints hints,
                            MeetingRecord& record);

}  // namespace rabbet
