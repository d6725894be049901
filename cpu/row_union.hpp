#pragma once

#include <cstddef>
#include <span>

#include "core/context.hpp"
#include "core/selection.hpp"

namespace rabbet::cpu {

/// As `Operators::unite_rows`.
Selection unite_rows(const Context& context, std::span<const Selection> lists, std::size_t limit);

}  // namespace rabbet::cpu
