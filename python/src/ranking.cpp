#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "arguments.hpp"
#include "rabbet/compare.hpp"
#include "rabbet/top_k.hpp"

namespace rabbet::python {
namespace {

using namespace nb::literals;

Table top_rows(const Table& table, const std::vector<std::string>& by, const nb::list& descending,
               nb::handle k, nb::handle offset, const RunOptions& run) {
  std::vector<SortKey> keys;
  for (std::size_t i = 0; i < by.size(); ++i) {
    keys.push_back({by[i], as_flag(descending[i], "descending")});
  }
  const std::size_t count = as_count(k, "k"), skipped = as_count(offset, "offset");
  const GilReleased others_run;
  return top_k(table, keys, count, skipped, run);
}

Column quantify(const Table& values, nb::handle op, const Table& candidates, bool all,
                const RunOptions& run) {
  const auto comparison = as_choice<Comparison>(op, "op");
  const GilReleased others_run;
  return (all ? compare_all : compare_any)(values, comparison, candidates, run);
}

void bind_ranking(nb::module_& module) {
  module.def("top_k", top_rows, "table"_a, "by"_a, "descending"_a, "k"_a.none(), "offset"_a.none(),
             "run"_a);
  module.def("compare", quantify, "values"_a, "op"_a.none(), "candidates"_a, "all"_a, "run"_a);
}

const Area area(bind_ranking);

}  // namespace
}  // namespace rabbet::python
