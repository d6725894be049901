#pragma once

#include <cstdint>

#include "kernels/bits.hpp"
#include "kernels/portable.hpp"

namespace rabbet {

/// The exact value of an IEEE 754 half-precision number.
RABBET_HOST_DEVICE double half_to_double(std::uint16_t half) {
  const std::uint64_t exponent = half >> 10 & 31;
  const std::uint64_t fraction = half & 1023;
  const std::uint64_t bits = (exponent == 31 ? 2047 : exponent + 1008) << 52 | fraction << 42;
  const double magnitude =
      exponent == 0 ? static_cast<double>(fraction) / 16777216 : load<double>(&bits);
  return half >> 15 != 0 ? -magnitude : magnitude;
}

}  // namespace rabbet
