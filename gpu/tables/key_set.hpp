#pragma once

#include <memory>

#include "core/operators.hpp"

namespace rabbet::gpu {

std::unique_ptr<KeySet> make_key_set(const Table& keys, bool nulls_equal);

}  // namespace rabbet::gpu
