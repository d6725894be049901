// Results as flat arrays with no validity bitmap, written into memory that NumPy owns.

#include <nanobind/ndarray.h>

#include <algorithm>
#include <cstring>

#include "module.hpp"
#include "on_host.hpp"
#include "rabbet/error.hpp"
#include "rabbet/table.hpp"

namespace rabbet::python {
namespace {

template <class... Element>
using Flat = nb::ndarray<Element..., nb::ndim<1>, nb::c_contig, nb::device::cpu>;

/// Calls `visit(row, bit)` for each row of a chunk, with its bit in one of the chunk's bitmaps.
template <class Visit>
void each_bit(const Array& chunk, const void* bitmap, Visit visit) {
  const auto* bytes = static_cast<const std::uint8_t*>(bitmap);
  const std::size_t offset = chunk.offset;
  for (std::size_t row = 0, rows = chunk.length; row < rows; ++row) {
    visit(row, (bytes[(offset + row) / 8] >> ((offset + row) % 8) & 1) != 0);
  }
}

template <class Word>
void copy_words(const Column& column, void* destination, Word missing) {
  auto* out = static_cast<Word*>(destination);
  for (const Array& chunk : column.chunks) {
    if (chunk.length == 0) continue;
    if (chunk.type->layout == Layout::bits) {
      each_bit(chunk, chunk.buffers[1], [out](std::size_t row, bool bit) { out[row] = bit; });
    } else {
      std::memcpy(out, chunk.values<Word>().data(), chunk.length * sizeof(Word));
    }
    if (chunk.buffers[0] != nullptr) {
      each_bit(chunk, chunk.buffers[0], [out, missing](std::size_t row, bool valid) {
        const auto keep = static_cast<Word>(-Word{valid});  // NULLs are scattered, so no branch.
        out[row] = (out[row] & keep) | (missing & ~keep);
      });
    }
    out += chunk.length;
  }
}

void require(bool fits) {
  if (!fits) throw TypeError("the array to fill does not match the column");
}

bool is_flat(const Type& type) {
  return type.layout == Layout::fixed || type.layout == Layout::bits;
}

/// Copies fixed-width values, or booleans as bytes. A NULL gets the bit pattern `missing`.
void copy_values(const Column& source, const Flat<>& out, std::uint64_t missing) {
  const Column column = on_host(source);
  const std::size_t width = column.type->layout == Layout::bits ? 1 : column.type->width;
  require(is_flat(*column.type) && out.itemsize() == width && out.size() == column.rows());
  const GilReleased others_run;
  switch (width) {
    case 1: return copy_words<std::uint8_t>(column, out.data(), missing);
    case 2: return copy_words<std::uint16_t>(column, out.data(), missing);
    case 4: return copy_words<std::uint32_t>(column, out.data(), missing);
    case 8: return copy_words<std::uint64_t>(column, out.data(), missing);
    default: require(false);
  }
}

void copy_nulls(const Column& source, const Flat<bool>& mask) {
  const Column column = on_host(source);
  require(is_flat(*column.type) && mask.size() == column.rows());
  const GilReleased others_run;
  bool* out = mask.data();
  for (const Array& chunk : column.chunks) {
    if (chunk.length == 0) continue;
    if (chunk.buffers[0] == nullptr) {
      std::fill_n(out, chunk.length, false);
    } else {
      each_bit(chunk, chunk.buffers[0], [out](std::size_t row, bool valid) { out[row] = !valid; });
    }
    out += chunk.length;
  }
}

void bind_flat(nb::module_& module) {
  module.def("copy_values", copy_values);
  module.def("copy_nulls", copy_nulls);
}

const Area area(bind_flat);

}  // namespace
}  // namespace rabbet::python
