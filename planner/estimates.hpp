#pragma once

// What the statistics of two sides say of their join.

#include <algorithm>

#include "planner/statistics.hpp"

namespace rabbet::planner {

inline double rows_of(const KeyStatistics& keys) { return static_cast<double>(keys.rows); }

inline double rows_per_key(const KeyStatistics& keys) {
  return std::max(1.0, rows_of(keys) * (1 - keys.null_share) / std::max(keys.distinct, 1.0));
}

struct Matching {
  Sides<double> rows;  ///< That have a partner.
  double pairs = 0;
};

Matching estimate_matching(const JoinShape& shape);

double result_rows(const JoinShape& shape, const Matching& matching);

}  // namespace rabbet::planner
