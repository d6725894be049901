#pragma once

// What is learnt about keys before a plan is chosen.

#include <cstdint>
#include <optional>
#include <vector>

#include "core/key_layout.hpp"
#include "core/operators.hpp"
#include "gpu/keys/columns.cuh"

namespace rabbet::gpu {

/// A closer estimate would not repay the wait for it.
inline constexpr std::size_t most_sampled_rows = 512;

/// Waits once for each column.
KeySample sample_keys(const Context& context, const KeyColumns& keys, bool nulls_equal,
                      std::size_t size);

/// Scans every row. A code has one word: keys that would need two are hashed instead.
KeyLayout measure_layout(const Context& context, const KeyColumns& keys, bool nulls_equal);

struct Runs {
  Mask starts;                     ///< Set where a run of equal keys begins.
  std::vector<std::uint8_t> seen;  ///< Each column's `Seen` directions.
};

/// Absent if the keys are not sorted.
std::optional<Runs> find_runs(const Context& context, const KeyColumns& keys);

}  // namespace rabbet::gpu
