#include "rabbet/set_operations.hpp"

#include <nanobind/stl/string.h>

#include "arguments.hpp"

namespace rabbet::python {
namespace {

using namespace nb::literals;

Table combine(const std::string& operation, const Table& a, const Table& b, nb::handle all,
              const RunOptions& run) {
  const bool keep_duplicates = as_flag(all, "all");
  const GilReleased others_run;
  return set_operation(parse<SetOperation>(operation), a, b, keep_duplicates, run);
}

void bind_set_operations(nb::module_& module) {
  module.def("set_operation", combine, "operation"_a, "a"_a, "b"_a, "all"_a.none(), "run"_a);
}

const Area area(bind_set_operations);

}  // namespace
}  // namespace rabbet::python
