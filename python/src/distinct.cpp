#include "rabbet/distinct.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "module.hpp"

namespace rabbet::python {
namespace {

Table first_rows(const Table& table, const std::vector<std::string>& on, const RunOptions& run) {
  return distinct(table, on, run);
}

void bind_distinct(nb::module_& module) { module.def("distinct", first_rows, WithoutGil()); }

const Area area(bind_distinct);

}  // namespace
}  // namespace rabbet::python
