// Checks a distributed operation's names for the planner, and follows its keys into the result.

#include "rabbet/placement.hpp"

#include <algorithm>
#include <string>

#include "exec/groups.hpp"
#include "exec/join/spec.hpp"
#include "exec/join/validate.hpp"
#include "planner/placement.hpp"
#include "rabbet/error.hpp"

namespace rabbet {
namespace {

using Names = std::vector<std::string>;

void check(const DistributedInput& input, const PlacementOptions& options) {
  const auto& [kind, partitions, keys, seed] = input.distribution;
  if (options.workers == 0 || options.partitions == 0U || partitions == 0) {
    throw ValueError("a placement needs at least one worker and one partition");
  }
  if (partitions > 1 && (kind == Spread::single || kind == Spread::replicated)) {
    throw ValueError("a " + std::string(to_string(kind)) + " input has one partition, not " +
                     std::to_string(partitions));
  }
  if ((kind == Spread::hashed) == keys.empty()) {
    throw ValueError("a distribution names keys if it is hashed, and only then");
  }
}

/// The output columns that hold, in every row, the value that one side's column `name` had.
Names holders(const JoinSpec& spec, const Schema& schema, Side side, const std::string& name) {
  const auto source = [](const OutputColumn& column, Side of) {
    return of == Side::left ? column.left : column.right;
  };
  const auto is_named = [&](std::optional<std::size_t> column) {
    return column && schema.fields[*column].name == name;
  };
  // The row may come from the other side alone; only a merged key has its value then.
  const bool padded = keeps_unmatched(spec.kind, other(side));
  Names names;
  for (const OutputColumn& column : spec.outputs) {
    bool holds = is_named(source(column, side)) && (!padded || (column.left && column.right));
    for (std::size_t k = 0; spec.kind == JoinKind::inner && k < spec.keys.left.size(); ++k) {
      holds |=
          is_named(spec.keys[side][k]) && source(column, other(side)) == spec.keys[other(side)][k];
    }
    if (holds) names.push_back(column.field.name);
  }
  return names;
}

Distribution result_of(const planner::DistributedJoin& join, const JoinSpec& spec,
                       const PlacementPlan& plan) {
  Distribution result{Spread::hashed, plan.partitions, {}, plan.seed};
  for (const Side side : both_sides) {
    const Route& route = plan.routes[static_cast<std::size_t>(side)];
    const DistributedInput& input = *join.inputs[side];
    if (route.movement == Placement::broadcast) continue;
    auto keys = input.distribution.keys;
    if (route.movement == Placement::shuffle) {
      keys.clear();
      for (const std::string& key : route.keys) keys.push_back({key});
    } else {
      result.seed = input.distribution.seed;
    }
    result.keys.resize(keys.size());
    for (std::size_t column = 0; column < keys.size(); ++column) {
      Names& names = result.keys[column];
      for (const std::string& key : keys[column]) {
        for (const std::string& name : holders(spec, input.schema, side, key)) {
          if (std::ranges::find(names, name) == names.end()) names.push_back(name);
        }
      }
    }
  }
  if (plan.partitions == 1) return {};
  const bool lost = result.keys.empty() || std::ranges::any_of(result.keys, &Names::empty);
  return lost ? Distribution{Spread::scattered, plan.partitions} : result;
}

}  // namespace

PlacementPlan place_join(const DistributedInput& left, const DistributedInput& right,
                         const JoinOptions& join, const PlacementOptions& options) {
  const JoinSpec spec = bind_join(left.schema, right.schema, join, JoinOutput::table);
  planner::DistributedJoin shape{.kind = spec.kind,
                                 .inputs = {&left, &right},
                                 .unique = unique_sides(join.validate),
                                 .three_valued = is_three_valued(spec)};
  for (const Side side : both_sides) {
    check(*shape.inputs[side], options);
    for (const std::size_t key : spec.keys[side]) {
      shape.keys[side].push_back(shape.inputs[side]->schema.fields[key].name);
    }
  }
  PlacementPlan plan = planner::place_join(shape, options);
  plan.result = result_of(shape, spec, plan);
  return plan;
}

PlacementPlan place_grouping(const DistributedInput& input, const Names& keys,
                             const PlacementOptions& options) {
  check(input, options);
  if (!keys.empty()) bind_keys(input.schema, keys);
  return planner::place_grouping(input, keys, options);
}

}  // namespace rabbet
