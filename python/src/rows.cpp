// Row numbers as an Arrow column.

#include <algorithm>

#include "module.hpp"
#include "rabbet/device.hpp"
#include "rabbet/table.hpp"

namespace rabbet::python {
namespace {

using Rows = Buffer<RowId>;

/// Shares the rows; if `may_miss`, `no_row` becomes NULL.
Column to_column(const Rows& anywhere, bool may_miss) {
  const Rows rows = rabbet::copy_to(Location::host, anywhere);
  Array array = Array::of(rows);
  if (!may_miss) return array;
  struct Memory {
    Owner values;
    std::vector<std::uint64_t> validity;
  };
  const auto memory = std::make_shared<Memory>(
      Memory{rows.owner(), std::vector<std::uint64_t>(rows.size() / 64 + 1)});
  for (std::size_t first = 0; first < rows.size(); first += 64) {
    std::uint64_t word = 0;
    for (std::size_t bit = 0; bit < std::min<std::size_t>(64, rows.size() - first); ++bit) {
      word |= std::uint64_t{rows[first + bit] != no_row} << bit;
    }
    memory->validity[first / 64] = word;
  }
  array.buffers[0] = memory->validity.data();
  array.owner = memory;
  return array;
}

void bind_rows(nb::module_& module) {
  nb::class_<Rows>(module, "Rows")
      .def("__len__", &Rows::size)
      .def("to_column", to_column, WithoutGil());
}

const Area area(bind_rows);

}  // namespace
}  // namespace rabbet::python
