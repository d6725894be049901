// NumPy's arrays as columns, and columns and row numbers as NumPy's arrays.

#include "rabbet/flat.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>

#include "arguments.hpp"
#include "on_host.hpp"
#include "rabbet/error.hpp"

namespace rabbet::python {
namespace {

using namespace nb::literals;

/// The memory of a one-dimensional array. Its format is not asked for, as `datetime64` has none.
class Memory {
 public:
  Memory(nb::handle array, int flags) {
    if (PyObject_GetBuffer(array.ptr(), &view_, flags) != 0) throw nb::python_error();
  }
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  ~Memory() { PyBuffer_Release(&view_); }

  Strided strided(std::size_t length, int width) const {
    if (view_.ndim != 1 || std::size_t(view_.shape[0]) != length || view_.itemsize != width) {
      throw ValueError("an array does not have the shape or the type that it declares");
    }
    return {view_.buf, view_.strides[0]};
  }

  template <class T>
  std::span<T> span() const {
    return {static_cast<T*>(view_.buf), static_cast<std::size_t>(view_.len) / sizeof(T)};
  }

 private:
  Py_buffer view_{};
};

Column read_flat(nb::handle values, std::string_view format, nb::handle nulls,
                 std::optional<std::uint64_t> missing) {
  FlatArray flat{.type = make_type(format), .length = nb::len(values), .missing = missing};
  const Memory memory(values, PyBUF_STRIDES);
  flat.values = memory.strided(flat.length, std::max(flat.type->width, 1));
  std::optional<Memory> flags;
  if (!nulls.is_none()) flat.nulls = flags.emplace(nulls, PyBUF_STRIDES).strided(flat.length, 1);
  const Owner owner = share(values);
  const GilReleased others_run;
  return from_flat(flat, owner, call_threads());
}

void copy_values(const Column& column, nb::handle out, std::uint64_t missing) {
  const Memory memory(out, PyBUF_CONTIG);
  const GilReleased others_run;
  to_flat(on_host(column), memory.span<std::byte>(), missing, call_threads());
}

void copy_nulls(const Column& column, nb::handle out) {
  const Memory memory(out, PyBUF_CONTIG);
  const GilReleased others_run;
  nulls_to_flat(on_host(column), memory.span<bool>(), call_threads());
}

void copy_rows(const Buffer<RowId>& rows, nb::handle out) {
  const Memory memory(out, PyBUF_CONTIG);
  const GilReleased others_run;
  rows_to_flat(copy_to(Location::host, rows), memory.span<std::int64_t>(), call_threads());
}

void bind_flat(nb::module_& module) {
  module.def("read_flat", read_flat, "values"_a, "format"_a, "nulls"_a.none(), "missing"_a.none());
  module.def("copy_values", copy_values);
  module.def("copy_nulls", copy_nulls);
  module.def("copy_rows", copy_rows);
}

const Area area(bind_flat);

}  // namespace
}  // namespace rabbet::python
