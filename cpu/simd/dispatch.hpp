#pragma once

#include <vector>

#include "core/context.hpp"
#include "cpu/simd/table.hpp"
#include "rabbet/options.hpp"

namespace rabbet::cpu {

/// The instruction sets that this processor and this build have, the best last.
std::vector<Simd> supported_simd();

/// The context's set, else that of `RABBET_SIMD`, else the best. Throws `ValueError` if this
/// processor lacks it.
Simd chosen_simd(const Context& context);

const SimdTable& simd_table(const Context& context);

}  // namespace rabbet::cpu
