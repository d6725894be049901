#pragma once

// Tables that a code addresses directly. Subtracting `min` wraps below it, so one comparison covers
// both ends, and a spare last entry answers for every code outside.

#include <cstdint>

#include "kernels/portable.hpp"
#include "rabbet/buffer.hpp"

namespace rabbet {

struct CodeRange {
  std::uint64_t min = 0;
  std::uint64_t size = 0;

  /// `size` for a code outside the range.
  RABBET_HOST_DEVICE std::uint64_t position(std::uint64_t code) const {
    return code - min < size ? code - min : size;
  }
};

struct ArrayView {
  RowId* ids;  ///< `range.size` + 1 of them.
  CodeRange range;

  RABBET_HOST_DEVICE RowId find(std::uint64_t code) const { return ids[range.position(code)]; }
};

struct BitmapView {
  std::uint32_t* words;  ///< `range.size` + 1 bits.
  CodeRange range;

  /// Which bit of its word stands for a code.
  RABBET_HOST_DEVICE std::uint32_t bit(std::uint64_t code) const {
    return static_cast<std::uint32_t>(range.position(code)) % 32;
  }

  RABBET_HOST_DEVICE bool contains(std::uint64_t code) const {
    return (words[range.position(code) / 32] >> bit(code) & 1) != 0;
  }
};

}  // namespace rabbet
