#pragma once

#include "core/context.hpp"
#include "rabbet/table.hpp"

namespace rabbet::gpu {

/// As `Operators::cast`. An array is cast where it lies.
Array cast(const Context& context, const Array& array, const TypePtr& target);

}  // namespace rabbet::gpu
