#pragma once

#include <span>
#include <string>
#include <vector>

#include "exec/call.hpp"

namespace rabbet {

/// The positions of the named columns, or of all if there are none. Each must be able to be a key.
std::vector<std::size_t> bind_keys(const Schema& schema, std::span<const std::string> names);

struct DistinctRows {
  Selection rows;  ///< The first of each key.
  Plan plan;
};

/// Every column of `keys` is a key column.
DistinctRows find_distinct(const Engine& engine, const Table& keys, const Hints& hints = {});

struct Groups {
  Grouping grouping;
  Plan plan;  ///< Its first step is the operation, and its second the scan.
};

/// Plans and groups, with ids. Every column of `keys` is a key column, and NULL is one value. No
/// columns make one group, even of no rows.
Groups find_groups(const Engine& engine, const std::string& operation, const Table& keys,
                   const Hints& hints = {});

/// The same, but where leading rows have nearly all the keys it groups only those, and gives
/// `find`.
Groups find_leading_groups(const Engine& engine, const std::string& operation, const Table& keys,
                           const Hints& hints);

/// For groups of either kind.
FoldedGroups fold_groups(const Engine& engine, const Table& keys, const Grouping& groups,
                         std::span<const Fold> folds);

/// The plan of an operation that reads its rows once, and so has only the strategy `merge`. Throws
/// `ValueError` for hints that ask for another.
Plan single_pass_plan(const Engine& engine, const std::string& operation, std::uint64_t rows,
                      std::string reason, const Hints& hints);

Step scan_step(std::uint64_t rows);

}  // namespace rabbet
