#include <algorithm>
#include <cmath>
#include <string>

#include "core/text.hpp"
#include "planner/choice.hpp"
#include "planner/cost.hpp"
#include "planner/gpu_cost.hpp"
#include "planner/planner.hpp"

namespace rabbet::planner {
namespace {

double rows_of(const KeyStatistics& keys) { return static_cast<double>(keys.rows); }

double matched_rows(const JoinShape& shape, Side side) {
  return rows_of(shape.sides[side]) * hit_rate(shape.sides[other(side)], shape.sides[side]);
}

double matched_pairs(const JoinShape& shape) {
  const SideStatistics& right = shape.sides.right;
  const double per_key = rows_of(right) * (1 - right.null_share) / std::max(right.distinct, 1.0);
  return matched_rows(shape, Side::left) * per_key;
}

Cost existence_cost(const JoinShape& shape, const Candidate& candidate, const CostModel& model) {
  const Side side = candidate.build;
  const SideStatistics& build = shape.sides[side];
  Cost cost = model.gather(shape.sides.left, estimated_rows(shape), true);
  if (shape.has_conditions) {
    // Building on the right lets each left row stop at its first partner.
    const double pairs = matched_pairs(shape);
    const double tested =
        side == Side::left ? pairs : std::min(pairs, 4 * matched_rows(shape, Side::left));
    return cost + model.scattered(8 * tested, rows_of(build) * 8);
  }
  if (side == Side::right) return cost;
  if (lists_left_rows(shape.kind, candidate.strategy, build.rows, shape.sides.right.rows)) {
    return cost + model.scattered(4 * matched_pairs(shape), rows_of(build));
  }
  return cost +
         model.scattered(2 * matched_rows(shape, Side::right) + rows_of(build), build.distinct) +
         Cost{0, rows_of(build)};
}

Cost pair_cost(const JoinShape& shape, const Candidate& candidate, const CostModel& model) {
  const Side side = candidate.build;
  const SideStatistics& build = shape.sides[side];
  const SideStatistics& probe = shape.sides[other(side)];
  const double rows = estimated_rows(shape);
  const bool unique = build.distinct >= 0.9 * rows_of(build);
  const bool all_kept = keeps_unmatched(shape.kind, other(side)) || hit_rate(build, probe) > 0.8;
  const bool sorts = shape.ordered && side == Side::left;
  Cost cost = model.gather(build, rows, build.sorted && probe.sorted);
  if (sorts || !unique || !all_kept) cost = cost + model.gather(probe, rows, !sorts);
  if (!unique)
    cost = cost + model.scattered(3 * matched_rows(shape, other(side)), rows_of(build) * 4);
  if (keeps_unmatched(shape.kind, side)) cost = cost + model.scattered(2 * rows, rows_of(build));
  return sorts ? cost + model.sort_pairs(rows) : cost;
}

/// The shape once the right side has lost its repeats, and what that costs.
Cost apply_prepass(JoinShape& shape, const CostModel& model) {
  SideStatistics& right = shape.sides.right;
  const Cost cost = model.distinct(right.sorted ? Strategy::merge : Strategy::hash, right, false);
  if (!shape.has_conditions) right.rows = static_cast<std::uint64_t>(right.distinct);
  right.repeat_share = 0;
  return cost + Cost{rows_of(right), rows_of(right) * 8 * right.code_words};
}

Cost join_cost(JoinShape shape, const Candidate& candidate, const CostModel& model) {
  const Cost prepass = candidate.distinct_prepass ? apply_prepass(shape, model) : Cost{};
  const Strategy strategy = candidate.strategy;
  SideStatistics& build = shape.sides[candidate.build];
  const SideStatistics& probe = shape.sides[other(candidate.build)];
  const bool members = members_only(shape, candidate.build);
  Cost cost =
      prepass + (is_existence(shape.kind) ? existence_cost : pair_cost)(shape, candidate, model);
  if (strategy == Strategy::merge) return cost + model.merge(build, probe);
  if (uses_index(strategy)) {
    const double tested = build.index->leaves_equalities
                              ? rows_of(probe) * rows_of(build) / std::max(build.index->keys, 1.0)
                              : 0;
    return cost + model.search(strategy, build, probe) +
           model.scattered(8 * tested, rows_of(build) * 8);
  }
  if (!is_existence(shape.kind) || shape.has_conditions) cost = cost + model.group_rows(build);
  return cost + model.build(strategy, build, members) +
         model.probe(strategy, build, probe, members);
}

/// Keys and row numbers are dealt out and joined in cache. The rows then come in no useful order.
Cost partitioned_cost(const JoinShape& shape, Side side, const CostModel& model) {
  const auto& [left, right] = shape.sides;
  const double rows = estimated_rows(shape);
  const bool sorts = shape.ordered || is_existence(shape.kind);
  Cost cost = model.partition(shape.sides[side], shape.sides[other(side)]) +
              model.gather(left, rows, sorts) + model.gather(right, rows, false);
  if (sorts) cost = cost + model.sort_pairs(rows);
  return {cost.nanoseconds, std::min(cost.bytes, static_cast<double>(*shape.memory_bytes))};
}

/// Offers the CPU's `partitioned`. Returns its cost, which a plan that runs out of memory adds to
/// its own.
Cost offer_partitioned(Choice& choice, const JoinShape& shape, const Hints& hints,
                       const Machine& machine) {
  const std::uint64_t rows = shape.sides.left.rows + shape.sides.right.rows;
  if (machine.backend != Backend::cpu || !shape.memory_bytes) return {};
  if (is_tiny(rows) && may_hash(hints)) return {};
  const CostModel model(machine);
  const Side side = hints.build.value_or(
      shape.sides.left.rows < shape.sides.right.rows ? Side::left : Side::right);
  const Candidate candidate{machine.backend, Strategy::partitioned, side,
                            hints.distinct_prepass == true && is_existence(shape.kind)};
  const Cost cost = partitioned_cost(shape, side, model);
  if (choice.allows(candidate)) choice.offer(candidate, model.seconds(cost, rows), cost.bytes);
  return cost;
}

std::optional<std::string> obstacle(const JoinShape& shape, const Candidate& candidate) {
  const std::string side(to_string(candidate.build));
  const bool cpu_only =
      candidate.strategy == Strategy::merge || candidate.strategy == Strategy::index_hash;
  if (cpu_only && candidate.backend != Backend::cpu) return "runs only on the CPU";
  if (uses_index(candidate.strategy)) {
    if (!shape.sides[candidate.build].index)
      return "needs the " + side + " side to be an Index on the join's keys";
    if (candidate.distinct_prepass && candidate.build == Side::right)
      return "cannot search the right side's index after a distinct prepass";
  }
  if (candidate.strategy == Strategy::merge) {
    for (const Side each : both_sides) {
      if (shape.sides[each].sorted) continue;
      return "needs both sides sorted by their keys, and the " + std::string(to_string(each)) +
             " is not";
    }
  }
  if (candidate.strategy != Strategy::direct) return std::nullopt;
  const auto why =
      direct_obstacle(shape.sides[candidate.build], members_only(shape, candidate.build));
  return why ? "cannot build on the " + side + ", as " + *why : why;
}

std::string reason(const JoinShape& shape, const Plan& plan, const Hints& hints, bool tiny) {
  const Side side = plan.build;
  const auto keys = [&](Side of) {
    return format_count(static_cast<std::uint64_t>(shape.sides[of].distinct));
  };
  if (uses_index(plan.strategy)) {
    return "Searches the index on the " + std::string(to_string(side)) + " for about " +
           keys(other(side)) + " distinct keys, so nothing is built." +
           (hints.strategy ? " A hint sets the strategy." : "");
  }
  std::string text = hints.build ? "A hint builds on the " : "Builds on the ";
  text += to_string(side);
  if (tiny) return text + ". The inputs are too small to be worth profiling.";
  text += ", which has about " + keys(side) + " distinct keys against " + keys(other(side));
  if (is_existence(shape.kind) && side == Side::left)
    text += ", and marks those that the right has";
  text += ". ";
  if (plan.distinct_prepass) text += "The right side first loses its repeats. ";
  if (hints.strategy) return text + "A hint sets the strategy.";
  if (plan.strategy == Strategy::partitioned && plan.backend == Backend::cpu) {
    return text + "No whole table is both quick and within " + format_bytes(*shape.memory_bytes) +
           ".";
  }
  if (plan.strategy == Strategy::merge) return text + "Both sides are sorted, so they merge.";
  if (plan.strategy == Strategy::partitioned)
    return text + "Their table is beyond the cache, so rows visit it a slice at a time.";
  if (plan.strategy == Strategy::direct) {
    return text + "They span only " + format_count(shape.sides[side].span.value_or(0) + 1) +
           " values, so they address " + (members_only(shape, side) ? "a bitmap" : "an array") +
           " directly.";
  }
  return text + (obstacle(shape, {.strategy = Strategy::direct, .build = side})
                     ? "They are too sparse or wide for a direct table."
                     : "Hashing them is the cheapest way allowed.");
}

}  // namespace

// About 3 * sqrt(n) rows are enough to meet one of n keys twice. Far more keys than the other side
// has rows need no counting.
std::size_t sample_size(std::uint64_t rows, std::uint64_t other_rows) {
  const double counted = static_cast<double>(std::min(rows, 4 * other_rows + 1024));
  return std::min(rows, static_cast<std::uint64_t>(3 * std::sqrt(counted)));
}

double estimated_rows(const JoinShape& shape) {
  const auto unmatched = [&](Side side) {
    return rows_of(shape.sides[side]) - matched_rows(shape, side);
  };
  if (shape.kind == JoinKind::mark) return rows_of(shape.sides.left);
  if (shape.kind == JoinKind::semi) return matched_rows(shape, Side::left);
  if (is_existence(shape.kind)) return unmatched(Side::left);
  double rows = matched_pairs(shape);
  for (const Side side : both_sides)
    rows += keeps_unmatched(shape.kind, side) ? unmatched(side) : 0;
  return rows;
}

bool members_only(const JoinShape& shape, Side build) {
  return is_existence(shape.kind) && !shape.has_conditions && build == Side::right;
}

double bloom_gain(const Machine& machine, double table_bytes, double keys, double probe_rows,
                  double hit_rate) {
  return machine.backend == Backend::cuda
             ? GpuCostModel(machine).bloom_gain(table_bytes, keys, probe_rows, hit_rate)
             : CostModel(machine).bloom_gain(table_bytes, keys, probe_rows, hit_rate);
}

// The table is priced as if its own keys probed it.
Plan plan_table(const KeyStatistics& keys, bool members_only, const Hints& hints,
                const Machine& machine) {
  Hints one_sided = hints;
  one_sided.build = Side::right;
  one_sided.distinct_prepass = false;
  one_sided.exclude.insert(one_sided.exclude.end(), {Strategy::partitioned, Strategy::merge});
  return plan_join({members_only ? JoinKind::semi : JoinKind::inner, {{keys}, {keys}}}, one_sided,
                   machine);
}

Plan plan_join(const JoinShape& shape, const Hints& hints, const Machine& machine) {
  const CostModel model(machine);
  const std::uint64_t rows = shape.sides.left.rows + shape.sides.right.rows;
  Choice choice(std::string(to_string(shape.kind)) + " join", hints);
  const Cost spilling = offer_partitioned(choice, shape, hints, machine);
  for (const Strategy strategy : {Strategy::hash, Strategy::direct, Strategy::partitioned,
                                  Strategy::merge, Strategy::index, Strategy::index_hash}) {
    if (strategy == Strategy::partitioned && machine.backend != Backend::cuda) continue;
    for (const Side side : {Side::right, Side::left}) {
      for (const bool prepass : {false, true}) {
        const Candidate candidate{machine.backend, strategy, side, prepass};
        if (!choice.allows(candidate) || (prepass && !is_existence(shape.kind))) continue;
        if (const auto why = obstacle(shape, candidate)) {
          choice.refuse(candidate, *why);
        } else {
          Cost cost = machine.backend == Backend::cuda
                          ? GpuCostModel(machine).join(shape, candidate)
                          : join_cost(shape, candidate, model);
          if (cost.bytes > static_cast<double>(shape.memory_bytes.value_or(0)))
            cost.nanoseconds += spilling.nanoseconds;
          choice.offer(candidate, model.seconds(cost, rows), cost.bytes);
        }
      }
    }
  }
  const bool tiny =
      is_tiny(rows) && may_hash(hints) && !shape.sides.left.index && !shape.sides.right.index;
  Plan plan = choice.decide(tiny);
  plan.reason = reason(shape, plan, hints, tiny);
  return plan;
}

}  // namespace rabbet::planner
