#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "arguments.hpp"
#include "input.hpp"

namespace rabbet::python {
namespace {

using namespace nb::literals;

IndexedTable build_index(const Table& table, std::vector<std::string> on, nb::handle kind,
                         const RunOptions& run) {
  const IndexOptions options{as_choice<IndexKind>(kind, "kind"), run.hints, run.resources};
  const GilReleased others_run;
  return IndexedTable(Index(table, std::move(on), options));
}

Table to_bound(Table rows) { return rows; }
auto to_bound(const JoinIndices& rows) { return std::pair(rows.left, rows.right); }

template <auto Method>
auto lookup(const IndexedTable& self, const Table& keys, nb::handle nulls_equal,
            const RunOptions& run) {
  const LookupOptions options{as_flag(nulls_equal, "nulls_equal"), run.hints, run.resources};
  const GilReleased others_run;
  return to_bound((self.index.*Method)(keys, options));
}

std::optional<Input> bound(const Table* keys) {
  return keys == nullptr ? std::nullopt : std::optional<Input>(*keys);
}

template <auto Method>
auto range(const IndexedTable& self, const Table* low, const Table* high, nb::handle include_low,
           nb::handle include_high, const RunOptions& run) {
  const RangeOptions options{as_flag(include_low, "include_low"),
                             as_flag(include_high, "include_high"), run.hints, run.resources};
  const GilReleased others_run;
  return to_bound((self.index.*Method)(bound(low), bound(high), options));
}

IndexedTable with_column(const IndexedTable& self, std::size_t position, const Column& column) {
  return IndexedTable(self.index.with_column(position, column));
}

}  // namespace

void bind_index(nb::module_& module) {
  nb::class_<IndexedTable, Table> index(module, "Index");
  const auto def_lookup = [&](const char* name, auto function) {
    index.def(name, function, "keys"_a, "nulls_equal"_a.none(), "run"_a);
  };
  const auto def_range = [&](const char* name, auto function) {
    index.def(name, function, "low"_a.none(), "high"_a.none(), "include_low"_a.none(),
              "include_high"_a.none(), "run"_a);
  };
  def_lookup("lookup", lookup<&Index::lookup>);
  def_lookup("lookup_indices", lookup<&Index::lookup_indices>);
  def_range("range", range<&Index::range>);
  def_range("range_indices", range<&Index::range_indices>);
  index.def("with_column", with_column, WithoutGil());
  index.def("bytes", [](const IndexedTable& self) { return self.index.bytes(); });
  module.def("index", build_index, "table"_a, "on"_a, "kind"_a.none(), "run"_a);
}

}  // namespace rabbet::python
