#pragma once

// Putting a new array together.

#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "core/context.hpp"
#include "core/layout.hpp"
#include "core/types.hpp"

namespace rabbet::cpu {

/// As a validity bitmap, empty when no row is NULL.
using Bitmap = Buffer<std::uint64_t>;

inline bool is_valid(const std::uint64_t* validity, std::size_t row) {
  return validity == nullptr || (validity[row / 64] >> (row % 64) & 1) != 0;
}

template <class Visit>
void for_each_null(const Bitmap& validity, std::size_t rows, Visit visit) {
  for (std::size_t word = 0; word < validity.size(); ++word) {
    for (std::uint64_t nulls = ~validity[word]; nulls != 0; nulls &= nulls - 1) {
      const std::size_t row = 64 * word + static_cast<std::size_t>(std::countr_zero(nulls));
      if (row >= rows) return;
      visit(row);
    }
  }
}

/// An array that owns the given buffers.
template <class... T>
Array owning_array(TypePtr type, std::size_t length, const Buffer<T>&... buffers) {
  Array array{std::move(type), length, 0, {buffers.data()...}, {}, {}};
  if (((buffers.owner() != nullptr) + ... + 0) > 1) {
    array.owner = own_all({buffers.owner()...});
  } else {
    // With no memory to keep alive, the type serves as the owner that every result has.
    array.owner = array.type;
    ((buffers.owner() ? void(array.owner = buffers.owner()) : void()), ...);
  }
  return array;
}

/// Throws `ChunkTooLarge` unless the signed offsets, of `width` bytes, of a `type` reach `last`.
void check_offset(const Type& type, int width, std::size_t last);

/// Throws `ChunkTooLarge` unless a dictionary type has a code for each of so many values.
void check_codes(const Type& type, std::size_t values);

/// Calls `run` with a zero of the unsigned type of `width` bytes.
template <class Run>
decltype(auto) with_unsigned(int width, Run run) {
  switch (width) {
    case 1: return run(std::uint8_t{});
    case 2: return run(std::uint16_t{});
    case 4: return run(std::uint32_t{});
    default: return run(std::uint64_t{});
  }
}

/// The same for the offsets of a string or list type.
template <class Run>
decltype(auto) with_offset(const Type& type, Run run) {
  return type.width == 4 ? run(std::uint32_t{}) : run(std::uint64_t{});
}

}  // namespace rabbet::cpu
