// Partitioning and placement, for rabbet.dask.

#include "rabbet/placement.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "arguments.hpp"
#include "rabbet/partition.hpp"

namespace rabbet::python {
namespace {

using namespace nb::literals;
using Names = std::vector<std::string>;

std::vector<Table> split(const Table& table, const Names& on, nb::handle parts, nb::handle seed,
                         const RunOptions& run) {
  const std::size_t count = as_count(parts, "the number of partitions", 1);
  const PartitionOptions options{as_count(seed, "seed"), run.hints, run.resources};
  const GilReleased others_run;
  return partition(table, on, count, options);
}

Distribution read_distribution(nb::handle rows) {
  return {
      as_choice<Spread>(rows.attr("kind"), "kind"), nb::cast<std::size_t>(rows.attr("partitions")),
      nb::cast<std::vector<Names>>(rows.attr("keys")), nb::cast<std::uint64_t>(rows.attr("seed"))};
}

DistributedInput make_input(const Table& table, nb::handle distribution, nb::handle statistics) {
  DistributedInput input{table.schema, read_distribution(distribution)};
  if (statistics.is_none()) return input;
  const auto figure = [&](const char* name) { return nb::cast<double>(statistics.attr(name)); };
  input.statistics = {figure("rows"), figure("bytes"), figure("key_bytes"), figure("sample_rows"),
                      figure("sample_keys")};
  return input;
}

PlacementOptions make_options(nb::handle placement, nb::handle partitions, std::size_t workers,
                              nb::handle broadcast_limit, std::uint64_t seed) {
  PlacementOptions options{.workers = workers,
                           .broadcast_limit = as_bytes(broadcast_limit, "broadcast_limit"),
                           .seed = seed};
  if (as_text(placement, "placement") != "auto") {
    options.placement = as_choice<Placement>(placement, "placement");
  }
  if (!partitions.is_none()) options.partitions = as_count(partitions, "npartitions", 1);
  return options;
}

nb::object to_python(const PlacementPlan& plan) {
  const nb::module_ types = nb::module_::import_("rabbet.dask._plan");
  nb::list routes, keys;
  for (const Route& route : plan.routes) {
    routes.append(types.attr("Route")(route.validated_apart, route.filtered, route.distinct,
                                      to_string(route.movement), route.keys,
                                      static_cast<std::uint64_t>(route.bytes)));
  }
  for (const Names& names : plan.result.keys) keys.append(nb::tuple(nb::cast(names)));
  const nb::object result = types.attr("Distribution")(
      to_string(plan.result.kind), plan.result.partitions, nb::tuple(keys), plan.result.seed);
  return types.attr("PlacementPlan")(to_string(plan.placement), plan.reason,
                                     static_cast<std::uint64_t>(plan.bytes_moved()), routes,
                                     plan.partitions, plan.seed, plan.shares_nulls, result,
                                     plan.wants_statistics, to_string(plan));
}

void bind_placement(nb::module_& module) {
  const nb::class_<DistributedInput> input(module, "DistributedInput");
  const nb::class_<PlacementOptions> options(module, "PlacementOptions");
  module.def("partition", split, "table"_a, "on"_a, "parts"_a.none(), "seed"_a.none(), "run"_a);
  module.def("distributed_input", make_input, "table"_a, "distribution"_a, "statistics"_a.none());
  module.def("placement_options", make_options, "placement"_a.none(), "partitions"_a.none(),
             "workers"_a, "broadcast_limit"_a, "seed"_a);
  module.def("describe_distribution",
             [](nb::handle rows) { return to_string(read_distribution(rows)); });
  module.def("place_join", [](const DistributedInput& left, const DistributedInput& right,
                              const JoinOptions& join, const PlacementOptions& where) {
    return to_python(place_join(left, right, join, where));
  });
  module.def("place_grouping",
             [](const DistributedInput& rows, const Names& keys, const PlacementOptions& where) {
               return to_python(place_grouping(rows, keys, where));
             });
}

const Area area(bind_placement);

}  // namespace
}  // namespace rabbet::python
