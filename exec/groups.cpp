#include "exec/groups.hpp"

#include <utility>

#include "exec/profiled_keys.hpp"
#include "planner/choice.hpp"

namespace rabbet {

Groups find_groups(const Engine& engine, const std::string& operation, const Table& keys,
                   const Hints& hints) {
  check_addressable(keys, "the table");
  if (keys.schema.fields.empty()) {
    Plan plan = single_pass_plan(engine, operation, keys.rows(), "There is one group.", hints);
    return {{Selection::run(0, 1)}, std::move(plan)};
  }
  ProfiledKeys profiled(engine, keys, true);
  Plan plan = plan_grouping(engine, operation, profiled, true, hints);
  plan.steps.push_back(scan_step(keys.rows()));
  return {profiled.group(plan.strategy, true), std::move(plan)};
}

Plan single_pass_plan(const Engine& engine, const std::string& operation, std::uint64_t rows,
                      std::string reason, const Hints& hints) {
  planner::Choice choice(operation, hints);
  const Candidate only{engine.ops.backend(), Strategy::merge, hints.build.value_or(Side::left)};
  if (choice.allows(only)) choice.offer(only, 0, 0);
  Plan plan = choice.decide(false);
  plan.reason = std::move(reason);
  plan.steps = {{.label = "Stream " + operation}, scan_step(rows)};
  return plan;
}

Step scan_step(std::uint64_t rows) {
  return {.depth = 1, .label = "Scan", .estimated_rows = rows, .rows = rows};
}

}  // namespace rabbet
