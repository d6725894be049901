#pragma once

#include <memory>

#include "exec/join/planned.hpp"

namespace rabbet {

/// Keeps an existence join with one condition, other than `==`, linear. If `table`, which the join
/// has just built, would give too many pairs to test, this reduces the job's right side to the
/// extreme rows of each key. Returns the table to use.
std::shared_ptr<KeyTable> reduce_to_extremes(PlannedJoin& join, std::shared_ptr<KeyTable> table);

}  // namespace rabbet
