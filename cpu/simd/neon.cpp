#include "cpu/simd/loops.hpp"

namespace rabbet::cpu {

constinit const SimdTable neon_table = make_table<xsimd::neon64>();

}  // namespace rabbet::cpu
