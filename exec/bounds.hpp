#pragma once

#include <vector>

#include "exec/call.hpp"

namespace rabbet {

/// Lists with one row for each group, or `no_row` for a group without values. If `x <op> value`
/// holds for any value of a group, it does for one of its rows here. `op` is not `==`.
inline std::vector<Selection> deciding_rows(const Engine& engine, const Grouping& groups,
                                            const Column& values, Comparison op) {
  std::vector<Selection> rows;
  if (op != Comparison::lt && op != Comparison::le)
    rows.push_back(engine.ops.extreme_rows(engine.context, groups, values, false));
  if (op != Comparison::gt && op != Comparison::ge)
    rows.push_back(engine.ops.extreme_rows(engine.context, groups, values, true));
  return rows;
}

}  // namespace rabbet
