#include "exec/join/validate.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "exec/profiled_keys.hpp"

namespace rabbet {
namespace {

/// Without `numbers`, the keys are those of a whole side.
std::string describe_rows(const Engine& engine, const KeyTable& table, const Table& keys,
                          HeavyRow heavy, const Column* numbers) {
  constexpr std::size_t most = 5;
  const std::size_t shown = std::min(most, heavy.count);
  const auto matches = table.probe(engine.context, keys.slice(heavy.row, 1).batches.at(0), false);
  const Selection rows = matches->pairs(engine.context, 0, shown).build;
  const Column listed =
      numbers ? engine.ops.gather(engine.context, *numbers)->take(engine.context, rows)
              : Array::of(rows.rows);
  std::string text = "rows ";
  for (RowId i = 0; i < shown; ++i) text += (i > 0 ? ", " : "") + engine.ops.describe(listed, i);
  if (heavy.count == shown) return text;
  return text + (numbers ? " and at least " : " and ") + format_count(heavy.count - shown) +
         " more";
}

void check_unique(const Engine& engine, const Table& keys, const Column* numbers, bool nulls_equal,
                  Cardinality expected, Side side) {
  ProfiledKeys profiled(engine, keys, nulls_equal);
  const Plan plan =
      plan_grouping(engine, "validation", profiled, true, {.exclude = {Strategy::merge}});
  const auto table = profiled.build(plan.strategy, TableContent::rows);
  const HeavyRow heavy = table->heaviest();
  if (heavy.count <= 1) return;
  throw ValueError("the join is not " + std::string(to_string(expected)) + ": the " +
                   std::string(to_string(side)) + " table has the key " +
                   describe_key(engine, keys, heavy.row) + " in " +
                   describe_rows(engine, *table, keys, heavy, numbers));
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

void validate_part(const Engine& engine, const Table& keys, const Column& numbers, bool nulls_equal,
                   Cardinality expected, Side side) {
  check_unique(engine, keys, &numbers, nulls_equal, expected, side);
}

void validate_cardinality(const Engine& engine, const JoinJob& job, Cardinality expected) {
  for (const Side side : both_sides) {
    if (!unique_sides(expected)[side]) continue;
    check_unique(engine, job.keys(side), nullptr, job.spec.nulls_equal, expected, side);
  }
}

}  // namespace rabbet
