#pragma once

// The innermost loops of a gather. `rows` is a list, the source has at least one row, and `no_row`
// gives zeros.

#include <cstddef>
#include <type_traits>

#include "core/chunk_locator.hpp"
#include "core/selection.hpp"

namespace rabbet::cpu {

/// Calls `run` with the width, as a constant where it is a common one.
template <class Run>
void with_width(std::size_t width, Run run) {
  switch (width) {
    case 1: return run(std::integral_constant<std::size_t, 1>{});
    case 2: return run(std::integral_constant<std::size_t, 2>{});
    case 4: return run(std::integral_constant<std::size_t, 4>{});
    case 8: return run(std::integral_constant<std::size_t, 8>{});
    case 16: return run(std::integral_constant<std::size_t, 16>{});
    case 32: return run(std::integral_constant<std::size_t, 32>{});
    default: return run(width);
  }
}

/// From `count` values of `width` bytes each.
void gather_fixed(const std::byte* values, std::size_t count, std::size_t width,
                  const Selection& rows, std::byte* out);

/// From several chunks, each given by the address of its first value.
void gather_fixed(const ChunkLocator& locator, const std::byte* const* chunks, std::size_t width,
                  const Selection& rows, std::byte* out);

}  // namespace rabbet::cpu
