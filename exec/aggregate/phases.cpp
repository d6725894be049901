#include "exec/aggregate/phases.hpp"

#include <utility>

#include "exec/aggregate/grouped.hpp"
#include "exec/batches.hpp"
#include "exec/first_columns.hpp"

namespace rabbet {
namespace {

/// Adds columns of NULLs until there are `count`.
void pad(const Engine& engine, const Schema& schema, std::size_t rows, std::size_t count,
         std::vector<Column>& columns) {
  while (columns.size() < count) {
    const Table none{{{schema.fields[columns.size()]}}};
    columns.push_back(
        take_rows(engine, none, engine.ops.missing_rows(engine.context, rows)).column(0));
  }
}

Table assemble(const Schema& schema, std::vector<Column> columns) {
  std::vector<std::pair<std::string, Column>> unnamed;
  for (Column& column : columns) unnamed.emplace_back("", std::move(column));
  return {schema, Table::of(unnamed).batches};
}

Result reduce(const Engine& engine, const AggregateSpec& spec, const Table& table, bool partials,
              const std::vector<std::size_t>& keys, GroupOutput output, const Hints& hints) {
  const GroupedTable grouped(engine, spec, table, partials, keys, output, hints);
  const Schema& schema = output == GroupOutput::result ? spec.result : spec.partial;
  auto [rows, columns, aggregates] = grouped.reduce();
  pad(engine, schema, rows, schema.fields.size() - aggregates.size(), columns);
  columns.insert(columns.end(), aggregates.begin(), aggregates.end());
  return {assemble(schema, std::move(columns)), grouped.plan()};
}

/// The rows of a partial that hold the values of one of the spec's `distinct_columns`.
Table value_rows(const Engine& engine, const AggregateSpec& spec, const Table& table,
                 std::size_t distinct) {
  std::vector<std::size_t> positions = spec.keys;
  positions.push_back(spec.distinct_columns[distinct]);
  const Table pairs = table.select(positions);
  const Table found = take_rows(engine, pairs, find_distinct(engine, pairs).rows);
  std::vector<Column> columns;
  for (std::size_t c = 0; c < spec.keys.size(); ++c) columns.push_back(found.column(c));
  pad(engine, spec.partial, found.rows(), spec.keys.size() + distinct, columns);
  columns.push_back(found.column(spec.keys.size()));
  pad(engine, spec.partial, found.rows(), spec.partial.fields.size(), columns);
  return assemble(spec.partial, std::move(columns));
}

/// The states share their rows with the first distinct column's values. Each further one has rows
/// of its own, so that the size is the sum of the numbers of values and not their product.
Result make_partial(const Engine& engine, const AggregateSpec& spec, const Table& table,
                    const Hints& hints) {
  std::vector<std::size_t> keys = spec.keys;
  if (!spec.distinct_columns.empty()) keys.push_back(spec.distinct_columns[0]);
  Result partial = reduce(engine, spec, table, false, keys, GroupOutput::unsettled, hints);
  for (std::size_t d = 1; d < spec.distinct_columns.size(); ++d) {
    for (Batch& batch : value_rows(engine, spec, table, d).batches)
      partial.batches.push_back(std::move(batch));
  }
  return partial;
}

}  // namespace

Result run_aggregate(const Engine& engine, const AggregateSpec& spec, AggregatePhase phase,
                     const Table& table, const Hints& hints) {
  const bool partials = phase != AggregatePhase::whole && phase != AggregatePhase::partial;
  check_columns(spec, table.schema, partials);
  // A hint speaks of the group keys, and may not suit a grouping that takes in values too.
  const Hints identity_hints = spec.distinct_columns.empty() ? hints : Hints{};
  const auto run = [&](const std::vector<std::size_t>& keys, const Hints& chosen,
                       GroupOutput output) {
    return reduce(engine, spec, table, partials, keys, output, chosen);
  };
  switch (phase) {
    case AggregatePhase::whole: return run(spec.keys, hints, GroupOutput::result);
    case AggregatePhase::partial: return make_partial(engine, spec, table, identity_hints);
    case AggregatePhase::merge:
      return run(first_columns(spec.identity_columns()), identity_hints, GroupOutput::unsettled);
    case AggregatePhase::settle:
      return run(first_columns(spec.keys.size()), hints, GroupOutput::settled);
    default: return run(first_columns(spec.keys.size()), hints, GroupOutput::result);
  }
}

}  // namespace rabbet
