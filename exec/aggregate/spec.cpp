#include "exec/aggregate/spec.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "core/domain.hpp"
#include "core/text.hpp"
#include "core/types.hpp"
#include "exec/groups.hpp"
#include "kernels/aggregates.hpp"

namespace rabbet {
namespace {

/// Null if values of this type cannot be added.
TypePtr total_type(const Type& type) {
  const Type& values = value_type(type);
  if (!type.extension.empty() || !values.extension.empty()) return nullptr;
  if (is_floating(values)) return type_of<double>();
  if (is_unsigned_integer(values)) return type_of<std::uint64_t>();
  if (is_signed_integer(values) || values.id == TypeId::boolean || values.id == TypeId::null)
    return type_of<std::int64_t>();
  if (values.id == TypeId::duration) return make_type(values.format);
  if (values.id != TypeId::decimal) return nullptr;
  const std::string scale = std::to_string(values.scale);
  return make_type(values.width == 32 ? "d:76," + scale + ",256" : "d:38," + scale);
}

TypePtr sum_type(AggregateFunction function, const Field& column) {
  const TypePtr total = total_type(*column.type);
  const bool is_average = function == AggregateFunction::avg;
  if (total && !(is_average && total->id == TypeId::duration))
    return is_average ? type_of<double>() : total;
  throw TypeError("cannot take the " + std::string(to_string(function)) + " of column " +
                  quote(column.name) + " (" + to_string(*column.type) + "); cast it to a number");
}

Field nullable(Field field, std::string name) {
  field.name = std::move(name);
  field.nullable = true;
  return field;
}

/// An aggregate's column in the result, and in a partial.
std::pair<Field, Field> fields_of(const Aggregate& aggregate, const Field& column) {
  const std::string& name = aggregate.name;
  switch (aggregate.function) {
    case AggregateFunction::min:
    case AggregateFunction::max:
      check_orderable(column);
      return {nullable(column, name), nullable(column, name)};
    case AggregateFunction::sum:
    case AggregateFunction::avg: {
      const Field result{name, sum_type(aggregate.function, column)};
      const std::size_t bytes = sum_state_bytes(domain_of(*column.type));
      return {result, {name, make_type("w:" + std::to_string(bytes))}};
    }
    case AggregateFunction::count_distinct: check_key(column); [[fallthrough]];
    default: return {{name, type_of<std::int64_t>()}, {name, type_of<std::int64_t>()}};
  }
}

BoundAggregate bind(const Aggregate& aggregate, AggregateSpec& spec) {
  BoundAggregate bound{aggregate.function};
  if (aggregate.column) {
    bound.column = spec.input.position(*aggregate.column);
  } else if (aggregate.function != AggregateFunction::count) {
    throw ValueError("aggregate " + quote(aggregate.name) +
                     " needs a column; only 'count' does not");
  }
  if (aggregate.function == AggregateFunction::count_distinct) {
    auto& columns = spec.distinct_columns;
    bound.distinct =
        static_cast<std::size_t>(std::ranges::find(columns, *bound.column) - columns.begin());
    if (bound.distinct == columns.size()) columns.push_back(*bound.column);
  }
  return bound;
}

std::unordered_set<std::string> unique_names(const Schema& result) {
  std::unordered_set<std::string> names;
  for (const Field& field : result.fields) {
    if (!names.insert(field.name).second)
      throw ValueError("the result would have two columns called " + quote(field.name));
  }
  return names;
}

}  // namespace

AggregateSpec bind_aggregate(const Schema& input, const std::vector<std::string>& by,
                             const std::vector<Aggregate>& aggregates) {
  if (by.empty() && aggregates.empty())
    throw ValueError("aggregate needs at least one key column or one aggregate");
  AggregateSpec spec{.input = input};
  if (!by.empty()) spec.keys = bind_keys(input, by);
  spec.partial = spec.result = input.select(spec.keys);
  std::vector<Field> states;
  for (const Aggregate& aggregate : aggregates) {
    const auto column = spec.aggregates.emplace_back(bind(aggregate, spec)).column;
    auto [result, state] = fields_of(aggregate, column ? input.fields[*column] : Field{});
    spec.result.fields.push_back(std::move(result));
    states.push_back(std::move(state));
  }
  auto names = unique_names(spec.result);
  for (const std::size_t column : spec.distinct_columns) {
    std::string name = "distinct " + input.fields[column].name;
    while (!names.insert(name).second) name += '_';
    spec.partial.fields.push_back(nullable(input.fields[column], name));
  }
  spec.partial.fields.insert(spec.partial.fields.end(), states.begin(), states.end());
  return spec;
}

void check_columns(const AggregateSpec& spec, const Schema& given, bool partials) {
  const Schema& expected = partials ? spec.partial : spec.input;
  const auto check = [&](std::size_t position) {
    const Field& field = expected.fields[position];
    if (position < given.fields.size() && same_type(*given.fields[position].type, *field.type))
      return;
    throw TypeError(std::string(partials ? "the partials" : "the rows") + " must have " +
                    quote(field.name) + " (" + to_string(*field.type) + ") as column " +
                    std::to_string(position));
  };
  if (partials) {
    for (std::size_t position = 0; position < expected.fields.size(); ++position) check(position);
    return;
  }
  std::ranges::for_each(spec.keys, check);
  for (const BoundAggregate& aggregate : spec.aggregates) {
    if (aggregate.column) check(*aggregate.column);
  }
}

}  // namespace rabbet
