#pragma once

// Copies chosen rows of a flat column into a new device array, charged to `context.results`.

#include "core/selection.hpp"
#include "gpu/columns/bitmap.cuh"
#include "gpu/columns/view.cuh"

namespace rabbet::gpu {

/// Writes the low `width` bytes of a value, as element `at` of an array of such integers.
RABBET_HOST_DEVICE void store_integer(std::uint64_t value, int width, std::byte* out,
                                      std::size_t at) {
  if (width == 8) reinterpret_cast<std::uint64_t*>(out)[at] = value;
  if (width == 4) reinterpret_cast<std::uint32_t*>(out)[at] = static_cast<std::uint32_t>(value);
  if (width == 2) reinterpret_cast<std::uint16_t*>(out)[at] = static_cast<std::uint16_t>(value);
  if (width == 1) out[at] = static_cast<std::byte>(value);
}

/// Throws `ChunkTooLarge` if an array of the type would need more bytes, rows or codes than `most`.
void check_fits(const Type& type, std::size_t needed, std::size_t most);

/// Empty if none of the rows can be NULL.
Bitmap take_validity(const Context& context, const DeviceColumn& column, const Selection& rows);

/// `type` has the column's own layout, or for texts any layout but the fixed one.
Array take_flat(const Context& context, const DeviceColumn& column, const Selection& rows,
                const TypePtr& type);

}  // namespace rabbet::gpu
