#pragma once

// As the reductions of `Operators`. Their arrays are on the device.

#include <cstddef>
#include <optional>

#include "core/operators.hpp"

namespace rabbet::gpu {

Array count_groups(const Context& context, const Grouping& groups, std::size_t rows,
                   const Mask& skipped, const std::optional<Column>& carried);
Array sum_groups(const Context& context, const Grouping& groups, const Column& column,
                 const SumSpec& spec);
Selection extreme_rows(const Context& context, const Grouping& groups, const Column& column,
                       bool greatest);
Selection repeat_first_rows(const Context& context, const Grouping& groups, std::size_t rows,
                            std::size_t split, bool excess);

}  // namespace rabbet::gpu
