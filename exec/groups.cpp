#include "exec/groups.hpp"

#include <algorithm>
#include <utility>

#include "core/key_sample.hpp"
#include "core/types.hpp"
#include "exec/batches.hpp"
#include "exec/first_columns.hpp"
#include "exec/profiled_keys.hpp"
#include "planner/choice.hpp"
#include "planner/planner.hpp"

namespace rabbet {
namespace {

Groups group(const Engine& engine, const std::string& operation, ProfiledKeys& keys,
             TableContent content, const Hints& hints) {
  Plan plan = plan_grouping(engine, operation, keys, true, hints);
  plan.steps.push_back(scan_step(keys.statistics().rows));
  return {keys.group(plan.strategy, content), std::move(plan)};
}

/// Whether the groups have the keys of most rows, as they do not if keys drift along the table.
bool cover_most(const Engine& engine, const Grouping& groups, const Table& keys) {
  constexpr std::size_t size = 64;
  const auto picked = Selection::sorted(spread_rows(engine.context, keys.rows(), size));
  RowId ids[size];
  RowId* next = ids;
  for (const Batch& batch : take_rows(engine.intermediate(), keys, picked).batches) {
    groups.find(engine.context, batch, next);
    next += batch.rows;
  }
  return std::ranges::count(ids, no_row) <= std::ssize(ids) / 8;
}

}  // namespace

std::vector<std::size_t> bind_keys(const Schema& schema, std::span<const std::string> names) {
  std::vector<std::size_t> positions = first_columns(names.empty() ? schema.fields.size() : 0);
  for (const std::string& name : names) positions.push_back(schema.position(name));
  for (const std::size_t position : positions) check_key(schema.fields[position]);
  return positions;
}

DistinctRows find_distinct(const Engine& engine, const Table& keys, const Hints& hints) {
  check_addressable(keys, "the table");
  ProfiledKeys profiled(engine, keys, true);
  Plan plan = plan_grouping(engine, "distinct", profiled, false, hints);
  return {profiled.group(plan.strategy, TableContent::keys).first_rows, std::move(plan)};
}

Groups find_groups(const Engine& engine, const std::string& operation, const Table& keys,
                   const Hints& hints) {
  check_addressable(keys, "the table");
  if (keys.schema.fields.empty()) {
    Plan plan = single_pass_plan(engine, operation, keys.rows(), "There is one group.", hints);
    return {{Selection::run(0, 1)}, std::move(plan)};
  }
  ProfiledKeys profiled(engine, keys, true);
  return group(engine, operation, profiled, TableContent::marks, hints);
}

Groups find_leading_groups(const Engine& engine, const std::string& operation, const Table& keys,
                           const Hints& hints) {
  if (keys.schema.fields.empty() || planner::is_tiny(keys.rows()))
    return find_groups(engine, operation, keys, hints);
  check_addressable(keys, "the table");
  ProfiledKeys all(engine, keys, true);
  all.sample();
  if (const auto rows = planner::telling_rows(all.statistics(), hints, engine.machine())) {
    ProfiledKeys leading = all.represented_by(keys.slice(0, *rows));
    Groups groups = group(engine, operation, leading, TableContent::rows, hints);
    groups.grouping.ids = {};
    if (cover_most(engine, groups.grouping, keys)) return groups;
  }
  return group(engine, operation, all, TableContent::marks, hints);
}

FoldedGroups fold_groups(const Engine& engine, const Table& keys, const Grouping& groups,
                         std::span<const Fold> folds) {
  const auto group_late = [&](const Selection& rows) {
    return find_groups(engine, "aggregate", take_rows(engine.intermediate(), keys, rows)).grouping;
  };
  const LaterRows later{keys, group_late};
  return engine.ops.fold_groups(engine.context, groups, keys.rows(), folds,
                                groups.find ? &later : nullptr);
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
