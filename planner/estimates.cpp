#include "planner/estimates.hpp"

#include <cmath>

#include "planner/planner.hpp"

namespace rabbet::planner {

// About 3 * sqrt(n) rows are enough to meet one of n keys twice, and far more keys than the other
// side has rows need no counting. Where both sides are large, the join can afford more.
std::size_t sample_size(std::uint64_t rows, std::uint64_t other_rows) {
  const double counted = static_cast<double>(std::min(rows, 2 * other_rows + 1024));
  const double enough = 3 * std::sqrt(counted);
  const double more = std::min(static_cast<double>(std::min(rows, other_rows)) / 1024, enough);
  return std::min(rows, static_cast<std::uint64_t>(enough + more));
}

// Until the samples say otherwise, the side with fewer keys has only shared ones. That guess weighs
// as much as half a meeting of sampled rows, and less the more of them there are.
Matching estimate_matching(const JoinShape& shape) {
  const auto& [left, right] = shape.sides;
  const Sides<double> per_key{rows_per_key(left), rows_per_key(right)};
  const Sides<double> keyed{rows_of(left) * (1 - left.null_share),
                            rows_of(right) * (1 - right.null_share)};
  double pairs = std::min(keyed.left * per_key.right, keyed.right * per_key.left);
  if (shape.overlap && pairs > 0) {
    const double chance = shape.overlap->compared / (rows_of(left) * rows_of(right));
    const double weight = 0.5 / (1 + std::pow(shape.overlap->equal / 3, 3));
    pairs = std::min((shape.overlap->equal + weight) / (chance + weight / pairs),
                     std::max(keyed.left * per_key.right, keyed.right * per_key.left));
  }
  return {
      {std::min(keyed.left, pairs / per_key.right), std::min(keyed.right, pairs / per_key.left)},
      pairs};
}

double result_rows(const JoinShape& shape, const Matching& matching) {
  const auto unmatched = [&](Side side) {
    return rows_of(shape.sides[side]) - matching.rows[side];
  };
  if (shape.kind == JoinKind::mark) return rows_of(shape.sides.left);
  if (shape.kind == JoinKind::semi) return matching.rows.left;
  if (is_existence(shape.kind)) return unmatched(Side::left);
  double rows = matching.pairs;
  for (const Side side : both_sides) {
    rows += keeps_unmatched(shape.kind, side) ? unmatched(side) : 0;
  }
  return rows;
}

double estimated_rows(const JoinShape& shape) {
  return result_rows(shape, estimate_matching(shape));
}

}  // namespace rabbet::planner
