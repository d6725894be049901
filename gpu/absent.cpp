// Stands in for the rest of gpu/ in a build without CUDA.

#include "gpu/device.hpp"

namespace rabbet::gpu {

BackendStatus status() { return {Backend::cuda, false, "this build has no CUDA kernels"}; }

bool takes_host_data() { return false; }
std::optional<std::size_t> known_cache_bytes() { return std::nullopt; }

const Device& device(const Operators& /*host*/) {
  throw ValueError("backend 'cuda' cannot be used: " + status().detail);
}

void release_memory() {}

}  // namespace rabbet::gpu
