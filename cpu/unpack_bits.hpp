#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "kernels/bits.hpp"

namespace rabbet::cpu {

/// Writes a byte for each of `count` bits from `first`: 1 where it is `wanted`, and otherwise 0.
inline void unpack_bits(const void* bits, std::size_t first, std::size_t count, bool wanted,
                        void* bytes) {
  auto* out = static_cast<std::uint8_t*>(bytes);
  std::size_t i = 0;
  const auto one_by_one = [&](std::size_t end) {
    for (; i < end; ++i) out[i] = get_bit(bits, first + i) == wanted ? 1 : 0;
  };
  one_by_one(std::min(count, -first % 8));
  for (; i + 8 <= count; i += 8) {
    constexpr std::uint64_t ones = 0x0101010101010101;
    const std::uint64_t eight = load<std::uint8_t>(bits, (first + i) / 8) ^ (wanted ? 0U : 0xFFU);
    const std::uint64_t spread = ((eight * ones & 0x8040201008040201) + 0x7F * ones) >> 7 & ones;
    std::memcpy(out + i, &spread, 8);
  }
  one_by_one(count);
}

}  // namespace rabbet::cpu
