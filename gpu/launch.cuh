#pragma once

// The only two kernels written by hand, and the atomics. Everything else is a functor or a block
// program that one of them runs. A plain C++ compiler gets loops instead, for the tests.
//
// A block program is a series of steps with a barrier after each. It has no other barrier, and what
// it does between steps must be the same in every thread.

#include <cstddef>
#include <cstdint>

#include "gpu/runtime.hpp"
#include "kernels/bits.hpp"

#ifdef __CUDACC__
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#define RABBET_DEVICE __device__
#define RABBET_UNROLL _Pragma("unroll")
#else
#include <cstring>
#include <memory>
#define RABBET_DEVICE
#define RABBET_UNROLL
#endif

namespace rabbet::gpu {

inline constexpr unsigned block_threads = 256;

#ifdef __CUDACC__

/// The type that CUDA's intrinsics take for an unsigned integer of 4 or 8 bytes.
template <class T>
using Native = std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>;

template <class T>
__device__ Native<T>* native(T* at) {
  static_assert(std::is_unsigned_v<T> && sizeof(T) == sizeof(Native<T>));
  return reinterpret_cast<Native<T>*>(at);
}

// Each returns the value before.
template <class T>
__device__ T atomic_add(T* at, T value) {
  return atomicAdd(native(at), value);
}
template <class T>
__device__ T atomic_min(T* at, T value) {
  return atomicMin(native(at), value);
}
template <class T>
__device__ T atomic_or(T* at, T value) {
  return atomicOr(native(at), value);
}
template <class T>
__device__ T compare_and_swap(T* at, T expected, T value) {
  return atomicCAS(native(at), expected, value);
}

/// Reads what other threads may be changing.
template <class T>
__device__ T peek(const T* at) {
  return *static_cast<const volatile T*>(at);
}

/// For data that is touched once, and should not push a table out of the cache.
template <class T>
__device__ T stream_in(const T* at) {
  return __ldcs(native(const_cast<T*>(at)));
}
template <class T>
__device__ void stream_out(T* at, T value) {
  __stcs(native(at), Native<T>{value});
}

template <class Program>
class Block {
 public:
  using Local = typename Program::Local;

  __device__ explicit Block(typename Program::Shared& memory) : shared(memory) {}

  /// `work(thread, its own Local)`.
  template <class Work>
  __device__ void step(Work work) {
    work(threadIdx.x, local_);
    __syncthreads();
  }

  /// A step that gives `use` the sum of the earlier threads' values, and that of all.
  template <class Value, class Use>
  __device__ void scan(Value value, Use use) {
    using Scan = cub::BlockScan<unsigned, block_threads, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ typename Scan::TempStorage storage;
    unsigned before = 0, total = 0;
    Scan(storage).ExclusiveSum(value(threadIdx.x, local_), before, total);
    use(threadIdx.x, local_, before, total);
    __syncthreads();
  }

  /// A step that combines every thread's value with `T::add`, in any order.
  template <class T, class Value>
  __device__ void reduce(Value value, T* out) {
    using Reduce = cub::BlockReduce<T, block_threads>;
    __shared__ typename Reduce::TempStorage storage;
    const T total = Reduce(storage).Reduce(value(threadIdx.x), [](T a, const T& b) {
      a.add(b);
      return a;
    });
    if (threadIdx.x == 0) *out = total;
    __syncthreads();
  }

  typename Program::Shared& shared;
  const std::size_t index = blockIdx.x;

 private:
  Local local_;
};

template <class Work>
__global__ void __launch_bounds__(block_threads) index_kernel(std::size_t count, Work work) {
  const std::size_t i = std::size_t{blockIdx.x} * block_threads + threadIdx.x;
  if (i < count) work(i);
}

template <class Program>
__global__ void __launch_bounds__(block_threads) block_kernel(Program program) {
  __shared__ typename Program::Shared shared;
  Block<Program> block(shared);
  program(block);
}

/// Calls `work(i)` for each `i` below `count`, in any order and all at once.
template <class Work>
void for_each(std::size_t count, Work work) {
  if (count == 0) return;
  const runtime::Launch launch;
  const auto blocks = static_cast<unsigned>(ceil_div(count, block_threads));
  index_kernel<<<blocks, block_threads, 0, static_cast<cudaStream_t>(launch.stream())>>>(count,
                                                                                         work);
  launch.check();
}

template <class Program>
void run_blocks(std::size_t count, Program program) {
  if (count == 0) return;
  const runtime::Launch launch;
  const auto blocks = static_cast<unsigned>(count);
  block_kernel<<<blocks, block_threads, 0, static_cast<cudaStream_t>(launch.stream())>>>(program);
  launch.check();
}

#else

template <class T>
T atomic_add(T* at, T value) {
  return __atomic_fetch_add(at, value, __ATOMIC_RELAXED);
}
template <class T>
T atomic_or(T* at, T value) {
  return __atomic_fetch_or(at, value, __ATOMIC_RELAXED);
}
template <class T>
T compare_and_swap(T* at, T expected, T value) {
  __atomic_compare_exchange_n(at, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
}
template <class T>
T atomic_min(T* at, T value) {
  return value < *at ? compare_and_swap(at, *at, value) : *at;
}
template <class T>
T peek(const T* at) {
  return *at;
}
template <class T>
T stream_in(const T* at) {
  return *at;
}
template <class T>
void stream_out(T* at, T value) {
  *at = value;
}

/// Odd indices downwards and then even ones upwards, so that no result can rely on their order.
template <class Work>
void in_mixed_order(std::size_t count, Work work) {
  for (std::size_t i = count / 2; i > 0; --i) work(2 * i - 1);
  for (std::size_t i = 0; i < count; i += 2) work(i);
}

template <class Program>
struct Block {
  template <class Work>
  void step(Work work) {
    in_mixed_order(block_threads, [&](unsigned thread) { work(thread, locals[thread]); });
  }

  template <class Value, class Use>
  void scan(Value value, Use use) {
    unsigned before[block_threads + 1] = {};
    for (unsigned t = 0; t < block_threads; ++t) before[t + 1] = before[t] + value(t, locals[t]);
    step([&](unsigned t, auto& local) { use(t, local, before[t], before[block_threads]); });
  }

  template <class T, class Value>
  void reduce(Value value, T* out) {
    T total{};
    in_mixed_order(block_threads, [&](unsigned thread) { total.add(value(thread)); });
    *out = total;
  }

  typename Program::Shared shared;
  std::size_t index;
  typename Program::Local locals[block_threads];
};

/// Aborts if a word of a kernel's argument is an address on the host. The tests define it.
void refuse_host_addresses(const void* argument, std::size_t bytes);

template <class Argument>
void check_argument([[maybe_unused]] Argument argument) {
#if __has_builtin(__builtin_clear_padding)
  __builtin_clear_padding(&argument);
  refuse_host_addresses(&argument, sizeof argument);
#endif
}

template <class Work>
void for_each(std::size_t count, Work work) {
  if (count > 0) check_argument(work);
  const runtime::Launch launch;
  in_mixed_order(count, work);
}

template <class Program>
void run_blocks(std::size_t count, Program program) {
  const auto block = std::make_unique<Block<Program>>();
  if (count > 0) check_argument(program);
  const runtime::Launch launch;
  in_mixed_order(count, [&](std::size_t index) {
    std::memset(static_cast<void*>(block.get()), 0xA5, sizeof *block);  // A device clears nothing.
    block->index = index;
    program(*block);
  });
}

#endif

/// Thread `thread`'s `item`th row of a tile of `Items` rows a thread. Neighbours get neighbours.
template <unsigned Items>
RABBET_HOST_DEVICE std::size_t tile_row(std::size_t tile, unsigned thread, unsigned item) {
  return (tile * Items + item) * block_threads + thread;
}

}  // namespace rabbet::gpu
