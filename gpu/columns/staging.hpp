#pragma once

// Large copies between host and device. They go through two pinned buffers, so that the host's
// threads fill or drain one while the bus moves the other.

#include <cstddef>
#include <span>

#include "core/context.hpp"

namespace rabbet::gpu {

/// Some bytes, and their place in a block.
struct Segment {
  const std::byte* source;
  std::size_t size;
  std::size_t place;
};

/// Copies segments, whose places ascend and do not overlap, into a block in the other memory. The
/// host's side is no longer in use when this returns.
void copy_across(const Context& context, std::span<const Segment> segments,
                 const Buffer<std::byte>& block);

}  // namespace rabbet::gpu
