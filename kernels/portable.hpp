#pragma once

// Row logic is compiled for the device and for every instruction set. It is always inlined, so that
// no copy built with wider instructions is left for the linker to share.
#ifdef __CUDACC__
#define RABBET_HOST_DEVICE __host__ __device__ __forceinline__
#else
#define RABBET_HOST_DEVICE inline __attribute__((always_inline))
#endif

namespace rabbet {

__extension__ using Int128 = __int128;
__extension__ using UInt128 = unsigned __int128;

}  // namespace rabbet
