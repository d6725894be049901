#pragma once

// What Thrust does. It is slow to compile, so only these few forms of it exist.

#include <cstdint>

#include "core/context.hpp"
#include "core/selection.hpp"

namespace rabbet::gpu {

/// Replaces each value by the sum of it and those before. Returns the last, or 0.
std::uint64_t running_sum(const Context& context, const Buffer<std::uint64_t>& values);

/// Writes the positions where the mask is `wanted`, ascending. `out` has room for just those.
void write_positions(const Context& context, const Mask& mask, bool wanted,
                     const Buffer<RowId>& out);

/// Sorts `keys` stably, and moves `values` with them.
void sort_by_key(const Context& context, const Buffer<RowId>& keys, const Buffer<RowId>& values);

}  // namespace rabbet::gpu
