#pragma once

// What is learnt about keys before a plan is chosen.

#include <optional>

#include "core/key_layout.hpp"
#include "core/operators.hpp"
#include "gpu/keys/columns.cuh"

namespace rabbet::gpu {

/// Reads a few hundred rows at most, with one wait for each column.
KeySample sample_keys(const Context& context, const KeyColumns& keys, bool nulls_equal,
                      std::size_t wanted);

/// Scans every row. A code has one word: keys that would need two are hashed instead.
KeyLayout measure_layout(const Context& context, const KeyColumns& keys, bool nulls_equal);

/// Set where a run of equal keys begins. Absent if the keys are not sorted.
std::optional<Mask> find_runs(const Context& context, const KeyColumns& keys);

}  // namespace rabbet::gpu
