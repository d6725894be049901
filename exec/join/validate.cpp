#include "exec/join/validate.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "exec/profiled_keys.hpp"

namespace rabbet {
namespace {

std::string describe_rows(const Engine& engine, const KeyTable& table, const Table& keys,
                          HeavyRow heavy) {
  constexpr std::size_t most = 5;
  const std::size_t shown = std::min(most, heavy.count);
  const auto matches = table.probe(engine.context, keys.slice(heavy.row, 1).batches.at(0), false);
  const Buffer<RowId> rows = matches->pairs(engine.context, 0, shown).build.rows;
  std::string text = "rows ";
  for (RowId i = 0; i < shown; ++i) text += (i > 0 ? ", " : "") + engine.ops.describe(rows, i);
  return heavy.count > shown ? text + " and " + format_count(heavy.count - shown) + " more" : text;
}

}  // namespace

std::string describe_key(const Engine& engine, const Table& keys, RowId row) {
  std::string text;
  for (std::size_t c = 0; c < keys.schema.fields.size(); ++c) {
    text += (c > 0 ? " and " : "") + keys.schema.fields[c].name + " = " +
            engine.ops.describe(keys.column(c), row);
  }
  return text.empty() ? "(none)" : text;
}

void validate_cardinality(const Engine& engine, const JoinJob& job, Cardinality expected) {
  const Sides<bool> unique = unique_sides(expected);
  for (const Side side : both_sides) {
    if (!unique[side]) continue;
    const Table keys = job.keys(side);
    ProfiledKeys profiled(engine, keys, job.spec.nulls_equal);
    const Plan plan =
        plan_grouping(engine, "validation", profiled, true, {.exclude = {Strategy::merge}});
    const auto table = profiled.build(plan.strategy, TableContent::rows);
    const HeavyRow heavy = table->heaviest();
    if (heavy.count <= 1) continue;
    throw ValueError("the join is not " + std::string(to_string(expected)) + ": the " +
                     std::string(to_string(side)) + " table has the key " +
                     describe_key(engine, keys, heavy.row) + " in " +
                     describe_rows(engine, *table, keys, heavy));
  }
}

}  // namespace rabbet
