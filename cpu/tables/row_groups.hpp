#pragma once

#include <cstddef>

#include "core/context.hpp"
#include "core/operators.hpp"

namespace rabbet::cpu {

/// The rows of each group, together and ascending, in one shared array.
struct RowGroups {
  Buffer<RowId> starts;  ///< Where each group's rows start, and the last one's end.
  Buffer<RowId> rows;    ///< Empty if they are in order already: each is its own position.
  HeavyRow heaviest;     ///< The first row of the largest group.
};

/// A stable counting sort. Every id is below `groups`.
RowGroups group_rows(const Context& context, const Buffer<RowId>& ids, std::size_t groups);

/// The same for only these `rows`, with an id for each.
RowGroups group_some_rows(const Context& context, const Buffer<RowId>& rows,
                          const Buffer<RowId>& ids, std::size_t groups);

/// As `Operators::sort_rows`.
void sort_rows(const Context& context, const Buffer<RowId>& keys, const Buffer<RowId>& values,
               std::size_t limit);

}  // namespace rabbet::cpu
