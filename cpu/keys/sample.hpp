#pragma once

#include "core/context.hpp"
#include "core/operators.hpp"
#include "cpu/keys/columns.hpp"

namespace rabbet::cpu {

/// Reads `size` rows, spread evenly, and the neighbours of a few.
KeySample sample_keys(const Context& context, const KeyColumns& keys, bool nulls_equal,
                      std::size_t size);

}  // namespace rabbet::cpu
