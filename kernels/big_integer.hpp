#pragma once

#include <cstdint>

#include "kernels/domain.hpp"
#include "kernels/portable.hpp"

namespace rabbet {

/// A 384-bit two's complement number: room for the widest decimal times a 64-bit factor.
struct BigInteger {
  static constexpr int size = 6;
  std::uint64_t limbs[size] = {};

  RABBET_HOST_DEVICE static BigInteger of(Int128 value) {
    BigInteger number;
    number.add(value, 0);
    return number;
  }

  RABBET_HOST_DEVICE static BigInteger of(const Word* words, int count) {
    BigInteger number;
    for (int i = 0; i < count; ++i) number.add(words[i], count - 1 - i);
    return number;
  }

  RABBET_HOST_DEVICE bool negative() const { return limbs[size - 1] >> 63 != 0; }

  /// Whether the lowest `count` limbs hold the whole number, sign included.
  RABBET_HOST_DEVICE bool fits(int count) const {
    const std::uint64_t sign = -(limbs[count - 1] >> 63);
    for (int i = count; i < size; ++i) {
      if (limbs[i] != sign) return false;
    }
    return true;
  }

  /// Adds `value` * 2^(64 * `limb`).
  RABBET_HOST_DEVICE void add(Int128 value, int limb) {
    for (int i = limb; i < size; ++i) {
      const Int128 sum = Int128{limbs[i]} + static_cast<std::uint64_t>(value);
      limbs[i] = static_cast<std::uint64_t>(sum);
      value = (value >> 64) + (sum >> 64);
    }
  }

  RABBET_HOST_DEVICE void multiply(std::uint64_t factor) {
    UInt128 carry = 0;
    for (std::uint64_t& limb : limbs) {
      carry = UInt128{limb} * factor + (carry >> 64);
      limb = static_cast<std::uint64_t>(carry);
    }
  }

  /// Rounds down, and returns the remainder.
  RABBET_HOST_DEVICE std::uint64_t divide(std::uint64_t divisor) {
    const std::uint64_t sign = -static_cast<std::uint64_t>(negative());
    std::uint64_t rest = 0;
    for (int i = size - 1; i >= 0; --i) {  // For negative x, floor(x / d) is ~(~x / d).
      const UInt128 part = UInt128{rest} << 64 | (limbs[i] ^ sign);
      limbs[i] = static_cast<std::uint64_t>(part / divisor) ^ sign;
      rest = static_cast<std::uint64_t>(part % divisor);
    }
    return sign != 0 ? divisor - 1 - rest : rest;
  }
};

}  // namespace rabbet
