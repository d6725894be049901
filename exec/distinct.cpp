#include "rabbet/distinct.hpp"

#include <utility>

#include "exec/auto_backend.hpp"
#include "exec/batches.hpp"
#include "exec/groups.hpp"
#include "exec/spill/grouped.hpp"

namespace rabbet {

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
