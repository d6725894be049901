#pragma once

#include <cstddef>
#include <vector>

#include "core/operators.hpp"

namespace rabbet::cpu {

/// As `Operators::top_rows`. `count` is at most the number of rows.
Selection top_rows(const Context& context, const Table& keys, const std::vector<bool>& descending,
                   std::size_t count);

}  // namespace rabbet::cpu
