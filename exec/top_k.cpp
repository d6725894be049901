#include "rabbet/top_k.hpp"

#include <algorithm>
#include <utility>

#include "core/types.hpp"
#include "exec/batches.hpp"
#include "exec/groups.hpp"
#include "exec/ordering.hpp"

namespace rabbet {
namespace {

Result run_top_k(const Engine& engine, const Table& table, const std::vector<SortKey>& by,
                 std::uint64_t k, std::uint64_t offset, const Hints& hints) {
  if (by.empty()) throw ValueError("top_k needs at least one column to sort by");
  check_addressable(table, "the table");
  for (const SortKey& key : by)
    check_orderable(table.schema.fields[table.schema.position(key.column)]);
  const std::uint64_t rows = table.rows();
  Plan plan = single_pass_plan(engine, "top_k", rows,
                               "Only the rows before a sampled pivot are sorted.", hints);
  offset = std::min(offset, rows);
  k = std::min(k, rows - offset);
  plan.steps[0].estimated_rows = k;
  if (k == 0) return {Table{table.schema}, std::move(plan)};

  std::vector<std::pair<std::string, Column>> keys;
  std::vector<bool> descending;
  for (const SortKey& key : by) {
    keys.emplace_back(key.column, in_own_order(engine, table.column(key.column)));
    descending.push_back(key.descending);
  }
  const Selection top =
      engine.ops.top_rows(engine.context, Table::of(keys), descending, offset + k);
  return {take_rows(engine, table, top.slice(offset, k)), std::move(plan)};
}

}  // namespace

Result top_k(const Table& table, const std::vector<SortKey>& by, std::uint64_t k,
             std::uint64_t offset, const RunOptions& options) {
  const Call call(options.hints, options.resources, Locations::of(table));
  return call.finish(run_top_k(call.engine(), table, by, k, offset, options.hints));
}

}  // namespace rabbet
