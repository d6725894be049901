#include <algorithm>
#include <string>
#include <utility>

#include "core/text.hpp"
#include "planner/choice.hpp"
#include "planner/cost.hpp"
#include "planner/gpu_cost.hpp"
#include "planner/planner.hpp"

namespace rabbet::planner {
namespace {

std::optional<std::string> obstacle(Strategy strategy, const KeyStatistics& keys) {
  if (strategy == Strategy::merge && !keys.sorted) return "needs input that is sorted by its keys";
  const auto why = strategy == Strategy::direct ? direct_obstacle(keys, false) : std::nullopt;
  return why ? "cannot take the input, as " + *why : why;
}

std::string reason(Strategy strategy, const KeyStatistics& keys) {
  const std::string count =
      "About " + format_count(static_cast<std::uint64_t>(keys.distinct)) + " distinct keys";
  if (strategy == Strategy::merge)
    return count + " are sorted already, so one streaming pass finds them.";
  if (strategy == Strategy::hash) return count + " are cheapest to find by hashing.";
  return count + " span only " + format_count(keys.span.value_or(0) + 1) +
         " values, so they address an array directly.";
}

}  // namespace

Plan plan_grouping(std::string operation, const KeyStatistics& keys, bool with_ids,
                   const Hints& hints, const Machine& machine) {
  const CostModel model(machine);
  Choice choice(std::move(operation), hints);
  for (const Strategy strategy : {Strategy::hash, Strategy::direct, Strategy::merge}) {
    const Candidate candidate{machine.backend, strategy, hints.build.value_or(Side::left)};
    if (!choice.allows(candidate)) continue;
    if (const auto why = obstacle(strategy, keys)) {
      choice.refuse(candidate, *why);
    } else {
      const Cost cost = machine.backend == Backend::cuda
                            ? GpuCostModel(machine).distinct(strategy, keys)
                            : model.distinct(strategy, keys, with_ids);
      choice.offer(candidate, cost.seconds(), cost.bytes);
    }
  }
  const bool tiny = is_tiny(keys.rows) && may_hash(hints);
  Plan plan = choice.decide(tiny);
  plan.reason = hints.strategy ? "A hint sets the strategy."
                : tiny         ? "The input is too small to be worth profiling."
                               : reason(plan.strategy, keys);
  return plan;
}

std::optional<std::size_t> telling_rows(const KeyStatistics& keys, const Hints& hints,
                                        const Machine& machine) {
  if (machine.backend != Backend::cpu || keys.sorted || !may_hash(hints)) return std::nullopt;
  // Of keys drawn evenly, one in 3,000 comes later than this.
  const double rows = std::max(8 * keys.distinct, 2048.0);
  // Each thread has states for every group.
  const double states = keys.distinct * static_cast<double>(machine.threads);
  if (std::max(4 * rows, 4 * states) > static_cast<double>(keys.rows)) return std::nullopt;
  return static_cast<std::size_t>(rows);
}

}  // namespace rabbet::planner
