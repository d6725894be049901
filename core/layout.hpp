#pragma once

// Reading Arrow's physical layouts. A `row` counts from the array's own offset.

#include <cstddef>
#include <cstdint>

#include "kernels/bits.hpp"
#include "rabbet/table.hpp"

namespace rabbet {

/// One value of a string or binary view array. A short value lies in the 12 bytes after `size`.
struct BytesView {
  static constexpr std::uint32_t most_inline = 12;

  std::uint32_t size;
  std::uint32_t prefix;
  std::uint32_t buffer;  ///< Counts from the array's third buffer.
  std::uint32_t offset;
};

[[noreturn]] void throw_on_device();

/// Throws `ValueError` unless the host can read the array.
inline void require_host(const Array& array) {
  if (array.location != Location::host) [[unlikely]]
    throw_on_device();
}

inline bool has_validity_buffer(Layout layout) {
  return layout != Layout::null && layout != Layout::run_end && layout != Layout::sparse_union &&
         layout != Layout::dense_union;
}

/// The array's own validity bitmap, to be read from its offset, or null.
inline const void* validity_of(const Array& array) {
  return has_validity_buffer(array.type->layout) ? array.buffers[0] : nullptr;
}

/// Reads an offset or a run end, of 2, 4 or 8 bytes.
inline std::int64_t load_signed(const void* base, int width, std::size_t index) {
  if (width == 4) return load<std::int32_t>(base, index);
  return width == 8 ? load<std::int64_t>(base, index) : load<std::int16_t>(base, index);
}

/// The largest value of a signed integer of `width` bytes.
constexpr std::size_t largest_signed(int width) { return (std::size_t{1} << (8 * width - 1)) - 1; }

/// Where a row's bytes or items start. `row` may be the array's length, except in a list view.
inline std::size_t offset_at(const Array& array, std::size_t row) {
  return static_cast<std::size_t>(
      load_signed(array.buffers[1], array.type->width, array.offset + row));
}

/// How many items a row of a list view has.
inline std::size_t list_view_size(const Array& array, std::size_t row) {
  return static_cast<std::size_t>(
      load_signed(array.buffers[2], array.type->width, array.offset + row));
}

/// Whether any row can be NULL. It looks at the layout, not at the rows.
bool may_have_nulls(const Array& array);

/// Whether two arrays are the same view of the same memory.
bool same_array(const Array& a, const Array& b);

/// Whether a result may point into this array.
bool is_owned(const Array& array);

/// How many of `count` bits, from bit `first`, are set.
std::size_t count_bits(const void* bits, std::size_t first, std::size_t count);

/// How many different codes a dictionary type has.
std::size_t code_capacity(const Type& dictionary);

/// The code of a row that is not NULL. Throws `ValueError` if the dictionary lacks it.
std::size_t code_at(const Array& array, std::size_t row);
[[noreturn]] void throw_bad_code(std::size_t dictionary_size);

/// The run that holds a row of a run-end array, and the row after that run.
std::size_t run_at(const Array& array, std::size_t row);
std::size_t run_end(const Array& array, std::size_t run);

struct UnionSlot {
  std::size_t child, row;
};

/// Where a union keeps a row. Throws `ValueError` if there is no such place.
UnionSlot union_slot(const Array& array, std::size_t row);

/// Whether to cast a dictionary array by casting its dictionary. Not where many small chunks might
/// each cast one large dictionary, unless its order counts.
bool casts_by_dictionary(const Array& array, const Type& target);

/// As `Table::column`, for some of a table's batches.
Column column_of(const Schema& schema, std::span<const Batch> batches, std::size_t position);

}  // namespace rabbet
