#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "rabbet/options.hpp"
#include "rabbet/table.hpp"

namespace rabbet {

struct PartitionOptions {
  std::uint64_t seed = 0;  ///< Different seeds give independent partitions.
  Hints hints = {};
  Resources resources = {};
};

/// Splits a table into `parts` tables by a hash of the `on` columns; an empty `on` means every
/// column. Rows keep their order. Keys that a join or `distinct` finds equal go to the same part,
/// whatever their types, on every backend and machine that runs the same version of rabbet.
std::vector<Table> partition(const Table& table, const std::vector<std::string>& on,
                             std::size_t parts, const PartitionOptions& options = {});

}  // namespace rabbet
