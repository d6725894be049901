#pragma once

#include "core/context.hpp"
#include "rabbet/table.hpp"

namespace rabbet::cpu {

/// The same values in `target`, which `common_type` gave for this array's type and another. Returns
/// the array itself if it has that type already; otherwise allocates from `context.results`. Throws
/// `OverflowError` for a value that does not fit (a date beyond nanosecond range, say), and
/// `ChunkTooLarge` if the values do not fit one array.
Array cast(const Context& context, const Array& array, const TypePtr& target);

/// The same for each chunk, split where it would not fit one array.
Column cast(const Context& context, const Column& column, const TypePtr& target);

}  // namespace rabbet::cpu
