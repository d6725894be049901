#pragma once

#include <memory>

#include "core/operators.hpp"
#include "gpu/keys/columns.cuh"

namespace rabbet::gpu {

/// Adds the rows in key order to a hash index, which still serves whole keys: on a GPU one look-up
/// there beats a search.
std::shared_ptr<KeyIndex> make_sorted_index(const Context& context,
                                            std::shared_ptr<const KeyColumns> keys,
                                            std::shared_ptr<KeyIndex> hashed);

}  // namespace rabbet::gpu
