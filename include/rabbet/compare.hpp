#pragma once

// SQL's quantified comparisons, in time linear in both inputs. Each input has one column.

#include "rabbet/join.hpp"
#include "rabbet/options.hpp"
#include "rabbet/table.hpp"

namespace rabbet {

/// For each value: true if `value <op> candidate` holds for some candidate, else NULL if it is
/// unknown for some, else false. With no candidates it is false, even for NULL.
Array compare_any(const Input& values, Comparison op, const Input& candidates,
                  const RunOptions& options = {});

/// For each value: false if `value <op> candidate` fails for some candidate, else NULL if it is
/// unknown for some, else true. With no candidates it is true, even for NULL.
Array compare_all(const Input& values, Comparison op, const Input& candidates,
                  const RunOptions& options = {});

}  // namespace rabbet
