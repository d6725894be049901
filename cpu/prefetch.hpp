#pragma once

#include <cstddef>

#include "kernels/portable.hpp"

namespace rabbet::cpu {

/// How many rows ahead of its use a random address is prefetched. A row takes about a nanosecond,
/// and a server's memory under load takes some two hundred to answer.
inline constexpr std::size_t lookahead = 192;

/// Up to this size a table stays in L2, where prefetching only costs instructions.
inline constexpr std::size_t near_bytes = std::size_t{512} << 10;

/// The same for look-ups of so few instructions that the processor overlaps many on its own.
inline constexpr std::size_t far_bytes = 4 * near_bytes;

/// Calls `use(i)` for each i below `count`, having prefetched `address(i)` well before.
template <class Address, class Use>
RABBET_HOST_DEVICE void for_each_prefetched(std::size_t count, Address address, Use use) {
  const std::size_t lead = count < lookahead ? count : lookahead;
  for (std::size_t i = 0; i < lead; ++i) __builtin_prefetch(address(i));
  std::size_t i = 0;
#pragma GCC unroll 4
  for (; i < count - lead; ++i) {
    __builtin_prefetch(address(i + lookahead));
    use(i);
  }
  for (; i < count; ++i) use(i);
}

/// Holds what was worked out for a row's prefetch until the row's use.
inline constexpr std::size_t ring_rows = 256;
static_assert(ring_rows > lookahead);

}  // namespace rabbet::cpu
