#pragma once

// What the process knows of its GPU.

#include "core/operators.hpp"

namespace rabbet::gpu {

/// Whether this is a child of the process that started the driver. It must then make no CUDA call.
bool forked();

/// The `host` that `device` was given.
const Operators& host_operators();

}  // namespace rabbet::gpu
