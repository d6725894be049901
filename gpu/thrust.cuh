#pragma once

// Runs Thrust's algorithms on the private stream. Thrust is slow to compile, so few files take it.

#include <thrust/execution_policy.h>
#include <thrust/system_error.h>

#include <string>
#include <vector>

#include "gpu/memory.hpp"

namespace rabbet::gpu {

/// Thrust's temporary memory, from the pool and charged to the budget. It lasts for one algorithm.
struct Scratch {
  using value_type = char;

  const Context& context;
  std::vector<Owner> held;

  char* allocate(std::size_t bytes) {
    const auto memory = make<char>(context.working, bytes);
    held.push_back(memory.owner());
    return memory.data();
  }
  void deallocate(char* /*memory*/, std::size_t /*bytes*/) {}
};

/// Calls `algorithm(policy)`.
template <class Algorithm>
void run_thrust(const Context& context, Algorithm algorithm) {
  Scratch scratch{context, {}};
  const runtime::Launch launch;
  try {
#ifdef __CUDACC__
    algorithm(thrust::cuda::par_nosync(scratch).on(static_cast<cudaStream_t>(launch.stream())));
#else
    algorithm(thrust::device(scratch));
#endif
  } catch (const thrust::system_error& error) {
    throw Error(std::string("CUDA failed: ") + error.what());
  }
}

}  // namespace rabbet::gpu
