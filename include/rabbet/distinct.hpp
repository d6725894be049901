#pragma once

#include <string>
#include <vector>

#include "rabbet/options.hpp"
#include "rabbet/plan.hpp"
#include "rabbet/table.hpp"

namespace rabbet {

/// The first row of each key, in input order. An empty `on` means every column. NULL is one value.
/// The strategy is `hash`, `direct`, or `merge` (a stream over sorted input).
Result distinct(const Table& table, const std::vector<std::string>& on = {},
                const RunOptions& options = {});

}  // namespace rabbet
