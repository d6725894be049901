#include <algorithm>
#include <string>

#include "core/text.hpp"
#include "planner/choice.hpp"
#include "planner/cost.hpp"
#include "planner/gpu_cost.hpp"
#include "planner/planner.hpp"

namespace rabbet::planner {
namespace {

enum class Obstacle : std::uint8_t { none, no_index, prepass, unsorted, sparse };

Obstacle obstacle(const JoinShape& shape, const Candidate& candidate) {
  using enum Obstacle;
  const SideStatistics& build = shape.sides[candidate.build];
  if (uses_index(candidate.strategy)) {
    if (!build.index) return no_index;
    return candidate.distinct_prepass && candidate.build == Side::right ? prepass : none;
  }
  if (candidate.strategy == Strategy::merge) {
    return shape.sides.left.sorted && shape.sides.right.sorted ? none : unsorted;
  }
  const bool direct = candidate.strategy == Strategy::direct;
  return direct && !fits_direct(build, members_only(shape, candidate.build)) ? sparse : none;
}

std::string refusal(const JoinShape& shape, const Candidate& candidate) {
  const std::string side(to_string(candidate.build));
  switch (obstacle(shape, candidate)) {
    case Obstacle::no_index: return "needs the " + side + " side to be an Index on the join's keys";
    case Obstacle::prepass: return "cannot search the right side's index after a distinct prepass";
    case Obstacle::unsorted:
      return std::string("needs both sides sorted by their keys, and the ") +
             (shape.sides.left.sorted ? "right" : "left") + " is not";
    default:
      return "cannot build on the " + side + ", as " +
             *direct_obstacle(shape.sides[candidate.build], members_only(shape, candidate.build));
  }
}

/// Calls `use` for each candidate that suits the join's kind and that the hints allow.
template <class F>
void for_each_candidate(const JoinShape& shape, const Choice& choice, Backend backend, F use) {
  using enum Strategy;
  for (const Strategy strategy : {hash, direct, partitioned, merge, index, index_hash}) {
    if (strategy == partitioned && backend != Backend::cuda) continue;
    for (const Side side : {Side::right, Side::left}) {
      for (const bool prepass : {false, true}) {
        const Candidate candidate{backend, strategy, side, prepass};
        if ((!prepass || is_existence(shape.kind)) && choice.allows(candidate)) use(candidate);
      }
    }
  }
}

Cost price(const JoinShape& shape, const Candidate& candidate, const Machine& machine) {
  return machine.backend == Backend::cuda ? GpuCostModel(machine).join(shape, candidate)
                                          : CostModel(machine).join(shape, candidate);
}

/// Offers the CPU's `partitioned`. Returns its cost, which a plan that runs out of memory adds to
/// its own.
Cost offer_partitioned(Choice& choice, const JoinShape& shape, const Hints& hints,
                       const Machine& machine) {
  const std::uint64_t rows = shape.sides.left.rows + shape.sides.right.rows;
  if (machine.backend != Backend::cpu || !shape.memory_bytes) return {};
  if (is_tiny(rows) && may_hash(hints)) return {};
  const Side side = hints.build.value_or(
      shape.sides.left.rows < shape.sides.right.rows ? Side::left : Side::right);
  const Candidate candidate{machine.backend, Strategy::partitioned, side,
                            hints.distinct_prepass == true && is_existence(shape.kind)};
  Cost cost = CostModel(machine).join(shape, candidate);
  cost.bytes = std::min(cost.bytes, static_cast<double>(*shape.memory_bytes));
  if (choice.allows(candidate)) choice.offer(candidate, cost.seconds(), cost.bytes);
  return cost;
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
  if (plan.strategy == Strategy::merge) return text + "Both sides are sorted, so they merge.";
  if (plan.strategy == Strategy::partitioned && plan.backend == Backend::cpu) {
    return text + "No whole table is both quick and within " + format_bytes(*shape.memory_bytes) +
           ".";
  }
  if (plan.strategy == Strategy::partitioned)
    return text + "Their table is beyond the cache, so rows visit it a slice at a time.";
  if (plan.strategy == Strategy::direct) {
    return text + "They span only " + format_count(shape.sides[side].span.value_or(0) + 1) +
           " values, so they address " + (members_only(shape, side) ? "a bitmap" : "an array") +
           " directly.";
  }
  return text + (!fits_direct(shape.sides[side], members_only(shape, side))
                     ? "They are too sparse or wide for a direct table."
                     : "Hashing them is the cheapest way allowed.");
}

}  // namespace

bool members_only(const JoinShape& shape, Side build) {
  return is_existence(shape.kind) && !shape.has_conditions && build == Side::right;
}

double bloom_gain(const Machine& machine, double table_bytes, double keys, double probe_rows,
                  double hit_rate) {
  return machine.backend == Backend::cuda
             ? GpuCostModel(machine).bloom_gain(table_bytes, keys, probe_rows, hit_rate)
             : CostModel(machine).bloom_gain(table_bytes, keys, probe_rows, hit_rate);
}

// Repeated keys that are too few for the first sample can still cost a table the grouping of all
// its rows, and one stops an outer join from sharing the side that it keeps. So keys that seem
// unique get a closer look, if repeats would make the other side the better one. It takes about 1%
// of a long plan's time, and up to a tenth of a short one's.
std::size_t second_sample_size(const JoinShape& shape, const Plan& plan, const Machine& machine) {
  constexpr double rows_per_second = 400'000;
  const KeyStatistics& keys = shape.sides[plan.build];
  const std::uint64_t other_rows = shape.sides[other(plan.build)].rows;
  const auto rival = std::ranges::find(plan.candidates, other(plan.build), &Candidate::build);
  if (is_existence(shape.kind) || uses_index(plan.strategy) || is_tiny(keys.rows + other_rows) ||
      rival == plan.candidates.end() || keys.counted || repeat_chance(keys) == 1) {
    return 0;
  }
  JoinShape repeating = shape;
  repeating.sides[plan.build].distinct *= 0.7;
  if (price(repeating, plan, machine).seconds() < rival->predicted_seconds) return 0;
  const double affordable = plan.predicted_seconds * rows_per_second;
  auto size = static_cast<std::size_t>(std::min(10 * affordable, affordable + 1500));
  if (keeps_unmatched(shape.kind, other(plan.build)))
    size = std::max(size, sample_size(other_rows, other_rows));
  size = std::min<std::size_t>(size, keys.rows);
  return size > sample_size(keys.rows, other_rows) ? size : 0;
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
  const std::uint64_t rows = shape.sides.left.rows + shape.sides.right.rows;
  Choice choice(std::string(to_string(shape.kind)) + " join", hints);
  const Cost spilling = offer_partitioned(choice, shape, hints, machine);
  for_each_candidate(shape, choice, machine.backend, [&](const Candidate& candidate) {
    if (obstacle(shape, candidate) != Obstacle::none) return;
    Cost cost = price(shape, candidate, machine);
    if (cost.bytes > static_cast<double>(shape.memory_bytes.value_or(0))) {
      cost.nanoseconds += spilling.nanoseconds;
    }
    choice.offer(candidate, cost.seconds(), cost.bytes);
  });
  // Wording the refusals would take a good part of a small join's time.
  if (choice.empty()) {
    for_each_candidate(shape, choice, machine.backend, [&](const Candidate& candidate) {
      choice.refuse(candidate, refusal(shape, candidate));
    });
  }
  const bool tiny =
      is_tiny(rows) && may_hash(hints) && !shape.sides.left.index && !shape.sides.right.index;
  Plan plan = choice.decide(tiny);
  plan.reason = reason(shape, plan, hints, tiny);
  return plan;
}

}  // namespace rabbet::planner
