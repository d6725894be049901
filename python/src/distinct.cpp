#include "rabbet/distinct.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "streams.hpp"

namespace rabbet::python {
namespace {

Table first_rows(const Table& table, const std::vector<std::string>& on, const RunOptions& run) {
  return distinct(table, on, run);
}

Stream stream_first_rows(nb::handle input, const std::vector<std::string>& on,
                         const RunOptions& run, nb::handle rows) {
  return Stream(distinct_batches(as_stream_input(input), on, run, as_batch_rows(rows)));
}

void bind_distinct(nb::module_& module) {
  module.def("distinct", first_rows, WithoutGil());
  module.def("distinct_batches", stream_first_rows);
}

const Area area(bind_distinct);

}  // namespace
}  // namespace rabbet::python
