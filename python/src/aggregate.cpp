#include "rabbet/aggregate.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "streams.hpp"

namespace rabbet::python {
namespace {

using Names = std::vector<std::string>;
/// The name, column and function of each.
using Aggregates = std::vector<std::tuple<std::string, std::optional<std::string>, std::string>>;

std::vector<Aggregate> parse_aggregates(const Aggregates& given) {
  std::vector<Aggregate> aggregates;
  for (const auto& [name, column, function] : given) {
    aggregates.push_back({name, parse<AggregateFunction>(function), column});
  }
  return aggregates;
}

Table aggregate_table(const Table& table, const Names& by, const Aggregates& aggregates,
                      const RunOptions& run) {
  return aggregate(table, by, parse_aggregates(aggregates), run);
}

Stream stream_aggregate(nb::handle input, const Names& by, const Aggregates& aggregates,
                        const RunOptions& run, nb::handle rows) {
  return Stream(aggregate_batches(as_stream_input(input), by, parse_aggregates(aggregates), run,
                                  as_batch_rows(rows)));
}

AggregatePhases make_phases(const Table& like, const Names& by, const Aggregates& aggregates) {
  return {like.schema, by, parse_aggregates(aggregates)};
}

template <auto Phase>
Table run_phase(const AggregatePhases& phases, const Table& table, const RunOptions& run) {
  return (phases.*Phase)(table, run);
}

void bind_aggregates(nb::module_& module) {
  module.def("aggregate", aggregate_table, WithoutGil());
  module.def("aggregate_batches", stream_aggregate);
  nb::class_<AggregatePhases>(module, "AggregatePhases")
      .def_prop_ro("key_columns", &AggregatePhases::key_columns)
      .def_prop_ro("identity_columns", &AggregatePhases::identity_columns)
      .def("partial", run_phase<&AggregatePhases::partial>, WithoutGil())
      .def("merge", run_phase<&AggregatePhases::merge>, WithoutGil())
      .def("settle", run_phase<&AggregatePhases::settle>, WithoutGil())
      .def("finish", run_phase<&AggregatePhases::finish>, WithoutGil());
  module.def("aggregate_phases", make_phases);
}

const Area area(bind_aggregates);

}  // namespace
}  // namespace rabbet::python
