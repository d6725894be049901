#define XSIMD_WITH_EMULATED 1

#include "cpu/simd/loops.hpp"

namespace rabbet::cpu {

constinit const SimdTable scalar_table = make_table<xsimd::emulated<128>>();

}  // namespace rabbet::cpu
