#pragma once

#include <utility>
#include <vector>

#include "exec/call.hpp"
#include "exec/join/spec.hpp"

namespace rabbet {

/// Finds the left rows of `unknown_rows` by plain semi joins. It splits both sides by their NULLs,
/// one key at a time, until each pair of parts needs only a join on the keys that both have. A row
/// takes part in at most 2^keys of those joins.
///
/// `parts.split(rows, column)` gives the rows that are NULL there, and then at least the others.
/// `parts.join(left, right, spec)` runs one join, and `parts.with_partners(rows, others, keys)` is
/// the semi join on those keys. `known` are the keys before `key` that both sides must have.
template <class Parts, class Rows>
void join_null_patterns(const Parts& parts, const JoinSpec& spec, const Rows& left,
                        const Rows& right, std::size_t key = 0,
                        Sides<std::vector<std::size_t>> known = {}) {
  if (left.rows() == 0 || right.rows() == 0) return;
  if (key == spec.keys.left.size()) {
    if (known.left.size() == key) return;
    return parts.join(left, right,
                      {.kind = JoinKind::semi, .keys = known, .conditions = spec.conditions});
  }
  const auto [left_null, left_known] = parts.split(left, spec.keys.left[key]);
  const auto [right_null, right_known] = parts.split(right, spec.keys.right[key]);
  join_null_patterns(parts, spec, left_null, right, key + 1, known);
  join_null_patterns(parts, spec, left_known, right_null, key + 1, known);
  for (const Side side : both_sides) known[side].push_back(spec.keys[side][key]);
  // Many keys make very many pairs of parts, but few have any rows that agree so far.
  constexpr std::size_t few_keys = 4;
  if (spec.keys.left.size() - key > few_keys && left_null.rows() + right_null.rows() > 0) {
    if (left_known.rows() == 0 || right_known.rows() == 0) return;
    const Rows left_met = parts.with_partners(left_known, right_known, known);
    if (left_met.rows() == 0) return;
    const Rows right_met = parts.with_partners(right_known, left_met, {known.right, known.left});
    return join_null_patterns(parts, spec, left_met, right_met, key + 1, std::move(known));
  }
  join_null_patterns(parts, spec, left_known, right_known, key + 1, std::move(known));
}

/// Whether all that matters of the right side is whether it has a row, and a NULL.
inline bool has_simple_unknowns(const JoinSpec& spec) {
  return spec.keys.left.size() == 1 && spec.conditions.empty();
}

/// For SQL's three-valued IN: whether each left row has a right row that meets the conditions and
/// equals it in every key where neither is NULL, with at least one key where either is. Empty if
/// there is no such row, or if the join has only two truth values.
Mask unknown_rows(const Engine& engine, const JoinJob& job);

}  // namespace rabbet
