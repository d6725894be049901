#pragma once

// Keys that come in runs, sorted or not, need one look-up for each run and not for each row.

#include <optional>

#include "core/operators.hpp"
#include "cpu/keys/columns.hpp"
#include "kernels/table_size.hpp"

namespace rabbet::cpu {

/// `group` groups the first rows of the runs. Absent if those prove too many.
std::optional<Grouping> group_runs(const Context& context, const KeyColumns& keys, bool with_ids,
                                   FunctionRef<Grouping(const Table& heads)> group);

}  // namespace rabbet::cpu
