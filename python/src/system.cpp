#include "rabbet/system.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "module.hpp"

namespace rabbet::python {
namespace {

nb::list backend_statuses() {
  nb::list statuses;
  for (const BackendStatus& status : backends()) {
    statuses.append(nb::make_tuple(to_string(status.backend), status.available, status.detail));
  }
  return statuses;
}

nb::list instruction_set_names() {
  nb::list names;
  for (const Simd simd : instruction_sets()) names.append(to_string(simd));
  return names;
}

void bind_system(nb::module_& module) {
  module.def("version", version);
  module.def("backends", backend_statuses);
  module.def("instruction_sets", instruction_set_names);
  module.def("release_memory", release_memory, WithoutGil());
}

const Area area(bind_system);

}  // namespace
}  // namespace rabbet::python
