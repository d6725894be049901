#include "rabbet/join.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "arguments.hpp"
#include "input.hpp"
#include "plan.hpp"
#include "streams.hpp"

namespace rabbet::python {
namespace {

using namespace nb::literals;
using Names = std::vector<std::string>;
using Conditions = std::vector<std::tuple<std::string, std::string, std::string>>;

JoinOptions join_options(const RunOptions& run, Names on, Names left_on, Names right_on,
                         bool keyless, const Conditions& where, Names select, nb::handle how,
                         nb::handle nulls_equal, nb::handle validate, nb::handle order,
                         nb::handle suffix) {
  JoinOptions options{.on = std::move(on),
                      .left_on = std::move(left_on),
                      .right_on = std::move(right_on),
                      .keyless = keyless,
                      .how = as_choice<JoinKind>(how, "how"),
                      .nulls_equal = as_flag(nulls_equal, "nulls_equal"),
                      .order = as_choice<Order>(order, "order"),
                      .suffix = as_text(suffix, "suffix"),
                      .select = std::move(select),
                      .hints = run.hints,
                      .resources = run.resources};
  if (!validate.is_none()) options.validate = as_choice<Cardinality>(validate, "validate");
  for (const auto& [left, op, right] : where) {
    options.where.push_back({left, parse<Comparison>(op), right});
  }
  return options;
}

/// For each output column, its position on the left and on the right.
auto column_origins(const Table& left, const Table& right, const JoinOptions& options) {
  std::vector<std::pair<std::optional<std::size_t>, std::optional<std::size_t>>> origins;
  for (const OutputColumn& column : join_columns(left.schema, right.schema, options)) {
    origins.emplace_back(column.left, column.right);
  }
  return origins;
}

Table join_tables(const Input& left, const Input& right, const JoinOptions& options) {
  return join(left, right, options);
}

auto pair_rows(const Input& left, const Input& right, const JoinOptions& options) {
  const JoinIndices rows = join_indices(left, right, options);
  return std::pair(rows.left, rows.right);
}

std::uint64_t count_rows(const Input& left, const Input& right, const JoinOptions& options) {
  return join_size(left, right, options);
}

Column find_values(const Input& values, const Input& candidates, const JoinOptions& options) {
  return isin(values, candidates, options);
}

Stream stream_join(nb::handle left, nb::handle right, const JoinOptions& options, nb::handle rows) {
  StreamInput inputs[] = {as_stream_input(left), as_stream_input(right)};
  const std::size_t batch_rows = as_batch_rows(rows);
  const GilReleased others_run;
  return Stream(join_batches(std::move(inputs[0]), std::move(inputs[1]), options, batch_rows));
}

std::uint64_t count_streams(nb::handle left, nb::handle right, const JoinOptions& options) {
  StreamInput inputs[] = {as_stream_input(left), as_stream_input(right)};
  const GilReleased others_run;
  return count_join(std::move(inputs[0]), std::move(inputs[1]), options);
}

nb::object explain_join(const Input& left, const Input& right, const JoinOptions& options) {
  Plan plan;
  {
    const GilReleased others_run;
    plan = explain(left, right, options);
  }
  return to_python(plan);
}

void bind_joins(nb::module_& module) {
  const nb::class_<JoinOptions> opaque(module, "JoinOptions");
  module.def("join_options", join_options, "run"_a, "on"_a, "left_on"_a, "right_on"_a, "keyless"_a,
             "where"_a, "select"_a, "how"_a.none(), "nulls_equal"_a.none(), "validate"_a.none(),
             "order"_a.none(), "suffix"_a.none());
  module.def("join_columns", column_origins);
  module.def("join", join_tables, WithoutGil());
  module.def("join_indices", pair_rows, WithoutGil());
  module.def("join_size", count_rows, WithoutGil());
  module.def("isin", find_values, WithoutGil());
  module.def("join_batches", stream_join, "left"_a, "right"_a, "options"_a, "batch_rows"_a.none());
  module.def("count_join", count_streams);
  module.def("explain", explain_join);
}

const Area area(bind_joins);

}  // namespace
}  // namespace rabbet::python
