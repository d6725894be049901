#pragma once

#include <vector>

#include "exec/call.hpp"

namespace rabbet {

/// Lists with one row for each group, or `no_row` for a group without values. If `x <op> value`
/// holds for any value of a group, it does for one of its rows here. `op` is not `==`.
inline std::vector<Selection> deciding_rows(const Engine& engine, const Grouping& groups,
                                            const Column& values, Comparison op) {
  std::vector<Fold> folds;
  if (op != Comparison::lt && op != Comparison::le) folds.push_back({Fold::Kind::least, values});
  if (op != Comparison::gt && op != Comparison::ge) folds.push_back({Fold::Kind::greatest, values});
  const FoldedGroups folded =
      engine.ops.fold_groups(engine.context, groups, values.rows(), folds, nullptr);
  std::vector<Selection> rows;
  rows.reserve(folds.size());
  for (const FoldedGroups::Answer& answer : folded.answers) rows.push_back(answer.rows);
  return rows;
}

}  // namespace rabbet
