#include "rabbet/workload.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <type_traits>

#include "arguments.hpp"

namespace rabbet::python {
namespace {

/// `Workload` in rabbet/_workload.py has the same fields.
template <class Visit>
void for_each_parameter(Workload& workload, Visit visit) {
  visit("how", workload.how);
  visit("left_rows", workload.left_rows);
  visit("right_rows", workload.right_rows);
  visit("key_type", workload.key_type);
  visit("key_columns", workload.key_columns);
  visit("text_length", workload.text_length);
  visit("density", workload.density);
  visit("key_shift", workload.key_shift);
  visit("hit_rate", workload.hit_rate);
  visit("duplicates", workload.duplicates);
  visit("skew", workload.skew);
  visit("hot_share", workload.hot_share);
  visit("null_share", workload.null_share);
  visit("order", workload.order);
  visit("payload_columns", workload.payload_columns);
  visit("seed", workload.seed);
}

nb::dict parameters_of(Workload workload) {
  nb::dict parameters;
  for_each_parameter(workload, [&]<class T>(const char* name, T value) {
    if constexpr (std::is_enum_v<T>) {
      parameters[name] = to_string(value);
    } else {
      parameters[name] = value;
    }
  });
  return parameters;
}

Workload workload_of(nb::handle described) {
  Workload workload;
  for_each_parameter(workload, [&]<class T>(const char* name, T& value) {
    const nb::object given = described.attr(name);
    if constexpr (std::is_enum_v<T>) {
      value = as_choice<T>(given, name);
    } else if constexpr (std::is_integral_v<T>) {
      value = as_count(given, name);
    } else if (!nb::try_cast(given, value)) {
      refuse(given, name, "a number");
    }
  });
  return workload;
}

nb::list catalogue() {
  nb::list entries;
  for (const NamedWorkload& entry : workloads()) {
    entries.append(nb::make_tuple(entry.name, entry.description, parameters_of(entry.workload)));
  }
  return entries;
}

nb::tuple generate_tables(nb::handle described) {
  const Workload workload = workload_of(described);
  WorkloadData data;
  {
    const GilReleased others_run;
    data = generate(workload);
  }
  return nb::make_tuple(std::move(data.left), std::move(data.right), data.options.on);
}

void bind_workloads(nb::module_& module) {
  module.def("default_workload", [] { return parameters_of({}); });
  module.def("workloads", catalogue);
  module.def("generate", generate_tables);
}

const Area area(bind_workloads);

}  // namespace
}  // namespace rabbet::python
