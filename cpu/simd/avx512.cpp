#include "cpu/simd/loops.hpp"

namespace rabbet::cpu {

constinit const SimdTable avx512_table = make_table<xsimd::avx512bw>();

}  // namespace rabbet::cpu
