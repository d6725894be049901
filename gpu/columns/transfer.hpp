#pragma once

// Copies Arrow arrays of any layout between host and device.

#include <cstdint>
#include <span>
#include <vector>

#include "core/context.hpp"
#include "core/selection.hpp"
#include "rabbet/table.hpp"

namespace rabbet::gpu {

enum class Audience : std::uint8_t {
  anyone,
  /// Only the bytes that the rows use exist, so a buffer's address may lie before its memory.
  kernels,
};

/// Replaces each array that is not at `to` by a copy there. The copies share one allocation,
/// charged to `context.results`, in which a buffer that several arrays use lies once.
void transfer(const Context& context, std::span<Array* const> arrays, Location to,
              Audience audience);

Array transferred(const Context& context, Array array, Location to);
Column transferred(const Context& context, Column column, Location to,
                   Audience audience = Audience::anyone);
/// Charged to `context.working`.
Selection on_host(const Context& context, Selection rows);

/// The sizes of a view array's data buffers, wherever they are kept.
std::vector<std::int64_t> data_sizes(const Array& views);

}  // namespace rabbet::gpu
