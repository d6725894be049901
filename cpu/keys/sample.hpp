#pragma once

#include "core/context.hpp"
#include "core/operators.hpp"
#include "cpu/keys/columns.hpp"

namespace rabbet::cpu {

/// Reads about 3 * sqrt(rows) rows, spread evenly, which is enough to meet some key twice.
KeySample sample_keys(const Context& context, const KeyColumns& keys, bool nulls_equal);

}  // namespace rabbet::cpu
