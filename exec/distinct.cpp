#include "exec/distinct.hpp"

#include <utility>

#include "core/types.hpp"
#include "exec/auto_backend.hpp"
#include "exec/batches.hpp"
#include "exec/first_columns.hpp"
#include "exec/groups.hpp"
#include "exec/profiled_keys.hpp"
#include "exec/spill/grouped.hpp"
#include "rabbet/distinct.hpp"

namespace rabbet {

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

Result distinct(const Table& table, const std::vector<std::string>& on, const RunOptions& options) {
  const auto keys = bind_keys(table.schema, on);
  Call call(hints_for_distinct(table, keys, options), options.resources, Locations::of(table));
  const auto whole = [&] {
    auto [rows, plan] = find_distinct(call.engine(), table.select(keys), options.hints);
    plan.steps.push_back(scan_step(table.rows()));
    return call.finish({take_rows(call.engine(), table, rows), std::move(plan)});
  };
  return call.run(table.rows(), whole,
                  [&] { return bounded_distinct(call, table, keys, options.hints); });
}

}  // namespace rabbet
