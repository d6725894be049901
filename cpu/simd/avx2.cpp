#include "cpu/simd/loops.hpp"

namespace rabbet::cpu {

constinit const SimdTable avx2_table = make_table<xsimd::avx2>();

}  // namespace rabbet::cpu
