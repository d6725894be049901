#pragma once

#include <memory>

#include "core/operators.hpp"

namespace rabbet::gpu {

/// Nested and run-end columns, and dictionaries that would have to be merged or copied.
bool needs_host_gather(const Column& column);

/// `compact` is as in `Operators::compact_gather`.
std::unique_ptr<ColumnGather> make_gather(const Context& context, Column column, bool compact);

/// Numbers and texts are cast on the device, and whatever is encoded on the host.
Array cast(const Context& context, const Array& array, const TypePtr& target);

}  // namespace rabbet::gpu
