#pragma once

// One value for each group. `Operators` describes each function.

#include <cstddef>
#include <span>

#include "core/operators.hpp"

namespace rabbet::cpu {

FoldedGroups fold_groups(const Context& context, const Grouping& groups, std::size_t rows,
                         std::span<const Fold> folds, const LaterRows* later);
Selection repeat_first_rows(const Context& context, const Grouping& groups, std::size_t rows,
                            std::size_t split, bool excess);

}  // namespace rabbet::cpu
