#include "exec/join/columns.hpp"

#include <algorithm>
#include <string>
#include <string_view>

#include "core/text.hpp"
#include "core/types.hpp"
#include "rabbet/error.hpp"

namespace rabbet {
namespace {

std::vector<std::string_view> sorted_names(const std::vector<OutputColumn>& columns) {
  std::vector<std::string_view> names;
  names.reserve(columns.size());
  for (const OutputColumn& column : columns) names.emplace_back(column.field.name);
  std::ranges::sort(names);
  return names;
}

/// Every column that the join could give. A merged key has both sources, and as yet the left's
/// type.
std::vector<OutputColumn> all_columns(const Schema& left, const Schema& right, const JoinSpec& spec,
                                      const std::string& suffix) {
  std::vector<OutputColumn> columns;
  columns.reserve(left.fields.size() + right.fields.size() + 1);  // The names below view them.
  for (std::size_t c = 0; c < left.fields.size(); ++c) columns.push_back({left.fields[c], c});
  const auto left_names = sorted_names(columns);
  const auto add = [&](Field field, std::optional<std::size_t> source) {
    if (std::ranges::binary_search(left_names, field.name)) field.name += suffix;
    columns.push_back({std::move(field), {}, source});
  };
  if (spec.kind == JoinKind::mark) add({"mark", make_type("b")}, {});
  if (is_existence(spec.kind)) return columns;

  std::vector<bool> merged(right.fields.size());
  for (std::size_t k = 0; k < spec.keys.left.size(); ++k) {
    const std::size_t source = spec.keys.right[k];
    OutputColumn& column = columns[spec.keys.left[k]];
    if (column.field.name != right.fields[source].name) continue;
    column.right = source;
    merged[source] = true;
  }
  for (std::size_t c = 0; c < right.fields.size(); ++c) {
    if (!merged[c]) add(right.fields[c], c);
  }
  return columns;
}

[[noreturn]] void throw_clash(std::string_view name) {
  throw ValueError("the result would have two columns named " + quote(name) +
                   "; rename one, or change `suffix` or `select`");
}

std::vector<OutputColumn> selected(const std::vector<OutputColumn>& columns,
                                   const std::vector<std::string>& names) {
  Schema schema;
  for (const OutputColumn& column : columns) schema.fields.push_back(column.field);
  std::vector<OutputColumn> kept;
  for (const std::string& name : names) {
    if (std::ranges::count(schema.fields, name, &Field::name) > 1) throw_clash(name);
    kept.push_back(columns[schema.position(name, "the join's result")]);
  }
  return kept;
}

void settle_type(OutputColumn& column, const Schema& right, JoinKind kind) {
  if (!column.left || !column.right) {
    column.field.nullable |= keeps_unmatched(kind, column.left ? Side::right : Side::left);
  } else if (keeps_unmatched(kind, Side::right)) {
    const Field& right_key = right.fields[*column.right];
    column.field.type = common_type(column.field, right_key);
    column.field.nullable |= right_key.nullable;
    // Metadata about one side's values, such as the list of a Polars Enum, does not fit the
    // other's.
    if (column.field.metadata != right_key.metadata) column.field.metadata.clear();
  } else {
    column.right.reset();
  }
}

}  // namespace

std::vector<OutputColumn> output_columns(const Schema& left, const Schema& right,
                                         const JoinSpec& spec, const JoinOptions& options) {
  auto columns = all_columns(left, right, spec, options.suffix);
  if (!options.select.empty()) columns = selected(columns, options.select);
  const auto names = sorted_names(columns);
  if (const auto twice = std::ranges::adjacent_find(names); twice != names.end())
    throw_clash(*twice);
  for (OutputColumn& column : columns) settle_type(column, right, spec.kind);
  return columns;
}

}  // namespace rabbet
