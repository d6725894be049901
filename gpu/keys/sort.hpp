#pragma once

#include <cstddef>
#include <vector>

#include "core/operators.hpp"

namespace rabbet::gpu {

struct KeyColumns;

/// The first `count` rows of a stable sort by every column, with NULLs last.
Buffer<RowId> top_rows(const Context& context, const KeyColumns& keys,
                       const std::vector<bool>& descending, std::size_t count);
Buffer<RowId> top_rows(const Context& context, const Table& keys,
                       const std::vector<bool>& descending, std::size_t count);

}  // namespace rabbet::gpu
