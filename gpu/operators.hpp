#pragma once

#include "core/operators.hpp"

namespace rabbet::gpu {

/// For use once the device is open.
const Operators& operators();

}  // namespace rabbet::gpu
