#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "planner/statistics.hpp"
#include "rabbet/placement.hpp"

namespace rabbet::planner {

struct DistributedJoin {
  JoinKind kind = JoinKind::inner;
  Sides<const DistributedInput*> inputs;
  Sides<std::vector<std::string>> keys;
  Sides<bool> unique = {};    ///< The sides that `validate` checks.
  bool three_valued = false;  ///< A NULL key makes a match unknown.
};

/// Leaves `result` to the caller, who knows the output columns.
PlacementPlan place_join(const DistributedJoin& join, const PlacementOptions& options);

PlacementPlan place_grouping(const DistributedInput& input, const std::vector<std::string>& keys,
                             const PlacementOptions& options);

}  // namespace rabbet::planner
