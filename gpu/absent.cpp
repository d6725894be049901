// Stands in for the rest of gpu/ in a build without CUDA.

#include "gpu/device.hpp"

namespace rabbet::gpu {

BackendStatus status() { return {Backend::cuda, false, "this build has no CUDA kernels"}; }

const Device& device(const Operators& /*host*/) {
  throw ValueError("backend 'cuda' cannot be used: " + status().detail);
}

void release_memory() {}

}  // namespace rabbet::gpu
