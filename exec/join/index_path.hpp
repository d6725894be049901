#pragma once

#include <optional>

#include "exec/index.hpp"
#include "exec/join/spec.hpp"

namespace rabbet {

/// How a join can search an index on one of its sides.
struct IndexPath {
  const IndexState* index;
  JoinSpec spec;  ///< The same join, with the index's keys in the index's order.
  IndexStatistics statistics;
  /// Of the keys that other plans would have; absent if those are more than the index's.
  std::optional<KeySample> sample;
};

/// Absent unless the index's keys are the job's, with or without its `==` conditions.
std::optional<IndexPath> find_index_path(const JoinJob& job, Side side, const IndexState& index);

}  // namespace rabbet
