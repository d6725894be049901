#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/portable.hpp"

namespace rabbet {

RABBET_HOST_DEVICE constexpr std::size_t ceil_div(std::size_t n, std::size_t d) {
  return n / d + (n % d != 0);
}

RABBET_HOST_DEVICE constexpr std::size_t round_up(std::size_t n, std::size_t multiple) {
  return ceil_div(n, multiple) * multiple;
}

/// -1, 0 or 1.
template <class T>
RABBET_HOST_DEVICE constexpr int three_way(T a, T b) {
  return static_cast<int>(a > b) - static_cast<int>(a < b);
}

/// Reads a bitmap in Arrow's order, least significant bit first.
RABBET_HOST_DEVICE bool get_bit(const void* bits, std::size_t at) {
  return (static_cast<const std::uint8_t*>(bits)[at / 8] >> (at % 8) & 1) != 0;
}

/// Reads a value that may be unaligned.
template <class T>
RABBET_HOST_DEVICE T load(const void* base, std::size_t index = 0) {
  T value;
  __builtin_memcpy(&value, static_cast<const char*>(base) + index * sizeof(T), sizeof(T));
  return value;
}

}  // namespace rabbet
