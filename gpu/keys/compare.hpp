#pragma once

#include <memory>

#include "core/operators.hpp"

namespace rabbet::gpu {

std::unique_ptr<PairFilter> make_pair_filter(Column build, Comparison op);

/// Sets `out` where `value <op> bound` holds. `bound` has one row.
void mark_comparison(const Context& context, const Column& values, Comparison op,
                     const Array& bound, const Mask& out);

/// Empty if the column has no NULL.
Mask null_mask(const Context& context, const Column& column);

}  // namespace rabbet::gpu
