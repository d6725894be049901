#pragma once

#include <memory>

#include "exec/join/planned.hpp"

namespace rabbet {

/// Whether an existence join needs only the right rows with each key's extreme values.
inline bool extremes_decide(const JoinSpec& spec) {
  return spec.conditions.size() == 1 && spec.conditions[0].op != Comparison::eq;
}

/// Those rows. Of the job's tables, only the right one is read.
Table extreme_right_rows(const Engine& engine, const JoinJob& job);

/// Keeps an existence join with one condition, other than `==`, linear. If `table`, which the join
/// has just built, would give too many pairs to test, this reduces the job's right side to the
/// extreme rows of each key. Returns the table to use.
std::shared_ptr<KeyTable> reduce_to_extremes(PlannedJoin& join, std::shared_ptr<KeyTable> table);

}  // namespace rabbet
