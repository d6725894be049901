#include "rabbet/set_operations.hpp"

#include <nanobind/stl/string.h>

#include "arguments.hpp"
#include "streams.hpp"

namespace rabbet::python {
namespace {

using namespace nb::literals;

Table combine(const std::string& operation, const Table& a, const Table& b, nb::handle all,
              const RunOptions& run) {
  const bool keep_duplicates = as_flag(all, "all");
  const GilReleased others_run;
  return set_operation(parse<SetOperation>(operation), a, b, keep_duplicates, run);
}

Stream stream_combined(const std::string& operation, nb::handle a, nb::handle b, nb::handle all,
                       const RunOptions& run, nb::handle rows) {
  return Stream(set_operation_batches(parse<SetOperation>(operation), as_stream_input(a),
                                      as_stream_input(b), as_flag(all, "all"), run,
                                      as_batch_rows(rows)));
}

void bind_set_operations(nb::module_& module) {
  module.def("set_operation_batches", stream_combined, "operation"_a, "a"_a, "b"_a, "all"_a.none(),
             "run"_a, "batch_rows"_a);
  module.def("set_operation", combine, "operation"_a, "a"_a, "b"_a, "all"_a.none(), "run"_a);
}

const Area area(bind_set_operations);

}  // namespace
}  // namespace rabbet::python
