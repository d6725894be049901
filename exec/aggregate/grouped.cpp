#include "exec/aggregate/grouped.hpp"

#include <optional>
#include <utility>

#include "exec/batches.hpp"
#include "exec/ordering.hpp"

namespace rabbet {

GroupedTable::GroupedTable(const Engine& engine, const AggregateSpec& spec, const Table& table,
                           bool partials, const std::vector<std::size_t>& keys, GroupOutput output,
                           const Hints& hints)
    : engine_(engine),
      spec_(spec),
      table_(table),
      partials_(partials),
      output_(output),
      keys_(table.select(keys)),
      groups_((counts_distinct() ? find_groups : find_leading_groups)(engine, "aggregate", keys_,
                                                                      hints)) {}

GroupedTable::Columns GroupedTable::reduce() const {
  std::vector<Fold> folds;
  for (std::size_t i = 0; i < spec_.aggregates.size(); ++i) folds.push_back(fold(i));
  const FoldedGroups folded = fold_groups(engine_, keys_, groups_.grouping, folds);
  Columns columns{folded.first_rows.size};
  if (const std::size_t count = keys_.schema.fields.size(); count > 0) {
    const Table firsts = take_rows(engine_, keys_, folded.first_rows);
    for (std::size_t c = 0; c < count; ++c) columns.keys.push_back(firsts.column(c));
  }
  for (std::size_t i = 0; i < folds.size(); ++i) {
    const auto& [values, rows] = folded.answers[i];
    if (values.type) {
      columns.aggregates.emplace_back(values);
    } else {
      // Gathering the winning rows keeps any type as it is.
      const std::size_t position[] = {source(i)};
      columns.aggregates.push_back(take_rows(engine_, table_.select(position), rows).column(0));
    }
  }
  return columns;
}

bool GroupedTable::counts_distinct() const {
  return !spec_.distinct_columns.empty() && output_ != GroupOutput::unsettled;
}

Fold GroupedTable::fold(std::size_t index) const {
  const auto ordered = [&] { return in_own_order(engine_, table_.column(source(index))); };
  switch (spec_.aggregates[index].function) {
    case AggregateFunction::sum:
    case AggregateFunction::avg: return sum(index);
    case AggregateFunction::min: return {Fold::Kind::least, ordered()};
    case AggregateFunction::max: return {Fold::Kind::greatest, ordered()};
    default: return count(index);
  }
}

std::size_t GroupedTable::source(std::size_t index) const {
  return partials_ ? spec_.identity_columns() + index : spec_.aggregates[index].column.value();
}

/// The rows whose value is NULL, or has come before in their group.
Mask GroupedTable::repeats(const Column& values) const {
  const auto& [ops, context] = engine_;
  const Mask nulls = ops.nulls(context, values);
  if (groups_.grouping.first_rows.size == values.rows()) return nulls;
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

Fold GroupedTable::count(std::size_t index) const {
  const auto& [ops, context] = engine_;
  const BoundAggregate& bound = spec_.aggregates[index];
  const bool distinct = bound.function == AggregateFunction::count_distinct;
  Mask skipped;
  if (distinct && counts_distinct()) {
    skipped =
        repeats(table_.column(partials_ ? spec_.keys.size() + bound.distinct : source(index)));
  } else if (distinct || partials_) {
    skipped = ops.filled_mask(context, table_.rows(), true);
  } else if (bound.column) {
    skipped = ops.nulls(context, table_.column(source(index)));
  }
  const auto carried = partials_ ? std::optional(table_.column(source(index))) : std::nullopt;
  return {Fold::Kind::count, carried, skipped};
}

Fold GroupedTable::sum(std::size_t index) const {
  const BoundAggregate& bound = spec_.aggregates[index];
  const Field& terms = spec_.input.fields[bound.column.value()];
  SumSpec sum{terms.type, partials_, SumSpec::Output::state,
              spec_.partial.fields[spec_.identity_columns() + index].type, terms.name};
  if (output_ == GroupOutput::result) {
    const bool average = bound.function == AggregateFunction::avg;
    sum.output = average ? SumSpec::Output::average : SumSpec::Output::total;
    sum.type = spec_.result.fields[spec_.keys.size() + index].type;
  }
  return {Fold::Kind::sum, table_.column(source(index)), {}, std::move(sum)};
}

}  // namespace rabbet
