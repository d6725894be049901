#pragma once

// The innermost loops of a gather. `rows` is a list, the source has at least one row, and `no_row`
// gives zeros.

#include <cstddef>

#include "core/chunk_locator.hpp"
#include "core/context.hpp"
#include "core/selection.hpp"

namespace rabbet::cpu {

/// From `count` values of `width` bytes each.
void gather_fixed(const Context& context, const std::byte* values, std::size_t count,
                  std::size_t width, const Selection& rows, std::byte* out);

/// From several chunks, each given by the address of its first value.
void gather_fixed(const ChunkLocator& locator, const std::byte* const* chunks, std::size_t width,
                  const Selection& rows, std::byte* out);

}  // namespace rabbet::cpu
