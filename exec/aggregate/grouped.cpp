#include "exec/aggregate/grouped.hpp"

#include <optional>
#include <utility>

#include "core/text.hpp"
#include "exec/batches.hpp"
#include "exec/distinct.hpp"
#include "exec/ordering.hpp"

namespace rabbet {

GroupedTable::GroupedTable(const Engine& engine, const AggregateSpec& spec, const Table& table,
                           bool partials, const std::vector<std::size_t>& keys, const Hints& hints)
    : engine_(engine),
      spec_(spec),
      table_(table),
      partials_(partials),
      keys_(table.select(keys)),
      groups_(find_groups(engine, "aggregate", keys_, hints)) {}

std::vector<Column> GroupedTable::keys() const {
  std::vector<Column> columns;
  if (keys_.schema.fields.empty()) return columns;
  const Table firsts = take_rows(engine_, keys_, groups_.grouping.first_rows);
  for (std::size_t c = 0; c < firsts.schema.fields.size(); ++c) columns.push_back(firsts.column(c));
  return columns;
}

Column GroupedTable::aggregate(std::size_t index, GroupOutput output) const {
  switch (spec_.aggregates[index].function) {
    case AggregateFunction::sum:
    case AggregateFunction::avg: return sum(index, output);
    case AggregateFunction::min:
    case AggregateFunction::max: return extreme(index);
    default: return count(index, output);
  }
}

std::size_t GroupedTable::source(std::size_t index) const {
  return partials_ ? spec_.identity_columns() + index : spec_.aggregates[index].column.value();
}

/// The rows whose value is NULL, or has come before in their group.
Mask GroupedTable::repeats(const Column& values) const {
  const auto& [ops, context] = engine_;
  const Mask nulls = ops.nulls(context, values);
  if (size() == values.rows()) return nulls;
  // A group's id stands for its keys, and is cheaper to compare.
  std::vector<std::pair<std::string, Column>> pairs;
  if (groups_.grouping.ids.empty()) {
    for (std::size_t c = 0; c < keys_.schema.fields.size(); ++c)
      pairs.emplace_back("key", keys_.column(c));
  } else {
    pairs.emplace_back("group", groups_.grouping.ids);
  }
  pairs.emplace_back("value", values);
  Mask repeated = ops.filled_mask(context, values.rows());
  ops.mark(context, find_distinct(engine_, Table::of(pairs)).rows, repeated);
  ops.invert(context, repeated);
  if (!nulls.empty()) ops.unite(context, repeated, nulls);
  return repeated;
}

Column GroupedTable::count(std::size_t index, GroupOutput output) const {
  const auto& [ops, context] = engine_;
  const BoundAggregate& bound = spec_.aggregates[index];
  const bool distinct = bound.function == AggregateFunction::count_distinct;
  Mask skipped;
  if (distinct && output != GroupOutput::unsettled) {
    skipped =
        repeats(table_.column(partials_ ? spec_.keys.size() + bound.distinct : source(index)));
  } else if (distinct || partials_) {
    skipped = ops.filled_mask(context, table_.rows(), true);
  } else if (bound.column) {
    skipped = ops.nulls(context, table_.column(source(index)));
  }
  const auto carried = partials_ ? std::optional(table_.column(source(index))) : std::nullopt;
  return ops.count_groups(context, groups_.grouping, table_.rows(), skipped, carried);
}

Column GroupedTable::sum(std::size_t index, GroupOutput output) const {
  const BoundAggregate& bound = spec_.aggregates[index];
  const Field& terms = spec_.input.fields[bound.column.value()];
  SumSpec sum{terms.type, partials_, SumSpec::Output::state,
              spec_.partial.fields[spec_.identity_columns() + index].type};
  if (output == GroupOutput::result) {
    const bool average = bound.function == AggregateFunction::avg;
    sum.output = average ? SumSpec::Output::average : SumSpec::Output::total;
    sum.type = spec_.result.fields[spec_.keys.size() + index].type;
  }
  try {
    return engine_.ops.sum_groups(engine_.context, groups_.grouping, table_.column(source(index)),
                                  sum);
  } catch (const OverflowError&) {
    throw OverflowError("the sum of column " + quote(terms.name) + " does not fit " +
                        to_string(*sum.type) + "; cast it to a wider decimal or to a float");
  }
}

// Gathering the winning rows keeps any type as it is.
Column GroupedTable::extreme(std::size_t index) const {
  const std::size_t position[] = {source(index)};
  const Table values = table_.select(position);
  const bool greatest = spec_.aggregates[index].function == AggregateFunction::max;
  const Selection rows = engine_.ops.extreme_rows(
      engine_.context, groups_.grouping, in_own_order(engine_, values.column(0)), greatest);
  return take_rows(engine_, values, rows).column(0);
}

}  // namespace rabbet
