#pragma once

#include "core/operators.hpp"

namespace rabbet::cpu {

/// As `Operators::mark_comparison`.
void mark_comparison(const Context& context, const Column& values, Comparison op,
                     const Array& bound, const Mask& out);

}  // namespace rabbet::cpu
