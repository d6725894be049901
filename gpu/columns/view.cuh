#pragma once

// A column of any flat type, as a kernel reads it. The type is a run-time switch that every thread
// takes alike, so one kernel serves them all.

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/context.hpp"
#include "gpu/launch.cuh"
#include "kernels/comparison.hpp"
#include "kernels/conversion.hpp"
#include "kernels/half.hpp"
#include "kernels/text.hpp"
#include "rabbet/table.hpp"

namespace rabbet::gpu {

enum class Storage : std::uint8_t {
  nothing,
  bits,
  signed_integer,
  unsigned_integer,
  real,
  wide,
  fixed_text,
  offset_text,
  view_text
};

/// The buffers of an array that is not encoded, or a dictionary array's codes.
struct BuffersView {
  const void* validity = nullptr;
  const void* values = nullptr;
  const void* data = nullptr;  ///< The bytes of texts; for views, a list of their buffers.
  std::size_t offset = 0;

  RABBET_HOST_DEVICE bool valid(std::size_t at) const {
    return validity == nullptr || get_bit(validity, at);
  }

  // `load` would read a byte at a time on a GPU, where it cannot assume alignment.
  template <class T>
  RABBET_HOST_DEVICE T get(std::size_t at) const {
    return static_cast<const T*>(values)[at];
  }

  RABBET_HOST_DEVICE std::uint64_t get_unsigned(int width, std::size_t at) const {
    if (width >= 4) return width == 8 ? get<std::uint64_t>(at) : get<std::uint32_t>(at);
    return width == 2 ? get<std::uint16_t>(at) : get<std::uint8_t>(at);
  }

  RABBET_HOST_DEVICE double get_real(int width, std::size_t at) const {
    if (width == 2) return half_to_double(get<std::uint16_t>(at));
    return width == 4 ? get<float>(at) : get<double>(at);
  }
};

struct ChunkView {
  std::size_t start = 0;  ///< Its first row in the column.
  BuffersView codes;      ///< Unused unless it is a dictionary array.
  BuffersView values;
};

/// Where a row's value lies. `array.values` is null for NULL.
struct Slot {
  BuffersView array;
  std::size_t at = 0;

  RABBET_HOST_DEVICE bool is_null() const { return array.values == nullptr; }
};

/// Under a NULL, the words are zero and the text is empty.
struct Value {
  Word words[most_words] = {};
  Text text = {};
  Status status = exact;
};

struct ColumnView {
  ChunkView only;  ///< One chunk needs no list.
  const ChunkView* chunks = nullptr;
  std::size_t chunk_count = 0;
  Storage storage = Storage::nothing;
  int width = 0;
  int code_width = 0;  ///< 0 unless it is a dictionary column.
  Domain domain;
  /// Each row's row in the chunks, for an encoding other than one dictionary. Otherwise null.
  const RowId* value_rows = nullptr;

  /// `no_row` gives NULL.
  RABBET_HOST_DEVICE Slot slot(std::size_t row) const {
    if (value_rows != nullptr && row != no_row) row = value_rows[row];
    if (row == no_row || storage == Storage::nothing) return {};
    const ChunkView chunk = chunks == nullptr ? only : chunks[chunk_of(row)];
    std::size_t at = row - chunk.start;
    if (code_width != 0) {
      at += chunk.codes.offset;
      if (!chunk.codes.valid(at)) return {};
      at = chunk.codes.get_unsigned(code_width, at);
    }
    at += chunk.values.offset;
    return chunk.values.valid(at) ? Slot{chunk.values, at} : Slot{};
  }

  RABBET_HOST_DEVICE Text text(const Slot& slot) const {
    const auto& [array, at] = slot;
    if (slot.is_null()) return {};
    if (storage == Storage::view_text) {
      return view_text(array.values, static_cast<const void* const*>(array.data), at);
    }
    const auto size = static_cast<std::size_t>(width);
    if (storage == Storage::fixed_text)
      return {static_cast<const char*>(array.values) + at * size, size};
    const std::size_t begin = array.get_unsigned(width, at);
    return {static_cast<const char*>(array.data) + begin,
            array.get_unsigned(width, at + 1) - begin};
  }

  RABBET_HOST_DEVICE Value read(std::size_t row) const {
    const Slot place = slot(row);
    const auto& [array, at] = place;
    Value value;
    if (place.is_null()) {
      value.status = null_value;
    } else if (storage == Storage::signed_integer) {
      const int spare = 64 - 8 * width;
      value.words[0] = static_cast<Word>(array.get_unsigned(width, at) << spare) >> spare;
    } else if (storage == Storage::unsigned_integer) {
      const std::uint64_t bits = array.get_unsigned(width, at);
      value.words[0] = width == 8 ? unsigned_word(bits) : static_cast<Word>(bits);
    } else if (storage == Storage::real) {
      value.words[0] = real_word(array.get_real(width, at));
    } else if (storage == Storage::bits) {
      value.words[0] = get_bit(array.values, at) ? 1 : 0;
    } else if (storage == Storage::wide) {
      const char* limbs = static_cast<const char*>(array.values) + at * width;
      width == 16 ? wide_words(limbs, 2, value.words) : wide_words(limbs, 4, value.words);
    } else {
      value.text = text(place);
    }
    return value;
  }

 private:
  RABBET_HOST_DEVICE std::size_t chunk_of(std::size_t row) const {
    std::size_t low = 0;
    for (std::size_t count = chunk_count; count > 1;) {
      const std::size_t half = count / 2;
      if (chunks[low + half].start <= row) low += half;
      count -= half;
    }
    return low;
  }
};

/// Reads a column in the domain of another, comparable one.
struct Reader {
  ColumnView column;
  Domain domain;
  bool converts;
  Conversion conversion;

  Reader(const ColumnView& view, Domain to)
      : column(view), domain(to), converts(view.domain != to), conversion(view.domain, to) {}

  RABBET_DEVICE Value read(std::size_t row) const {
    const Value value = column.read(row);
    if (!converts || value.status != exact) return value;
    return domain.kind == Domain::Kind::none ? Value{.status = above}
                                             : converted(conversion, value);
  }

 private:
  // Kept apart, since it is long and seldom runs.
  __attribute__((noinline)) RABBET_DEVICE static Value converted(Conversion conversion,
                                                                 Value value) {
    Value result;
    result.status = conversion(value.words, result.words);
    return result;
  }
};

/// As `sign_with_status` gives it. Both are in `domain`, which is `b`'s own.
RABBET_HOST_DEVICE std::int8_t compare(Domain domain, const Value& a, const Value& b) {
  int sign = domain.kind == Domain::Kind::text ? compare_text(a.text, b.text) : 0;
  for (int w = 0; w < most_words; ++w) sign = sign != 0 ? sign : three_way(a.words[w], b.words[w]);
  return sign_with_status(sign, a.status, b.status);
}

/// A column that kernels can read, with the memory that it needs.
struct DeviceColumn {
  ColumnView view;
  std::size_t rows = 0;
  bool may_have_nulls = false;
  std::vector<Owner> owners;
};

/// Whether a column is a slice on the host that would take far more of a dictionary or a data
/// buffer to the device than it uses. `device_column` sends only its values.
bool drags_unused_bytes(const Column& column);

/// Copies to the device what is on the host. The column may be encoded, but not nested. Throws
/// `ValueError` for a code, offset or view that points outside its array: on a GPU, following it
/// would end the use of CUDA for the whole process.
DeviceColumn device_column(const Context& context, Column column);

/// Throws `ValueError` unless each code of a device array is NULL or below `size`.
void check_codes(const Context& context, const Array& codes, std::size_t size);

}  // namespace rabbet::gpu
