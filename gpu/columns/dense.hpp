#pragma once

// Results for array libraries, charged to `context.results`.

#include <cstdint>

#include "core/context.hpp"
#include "rabbet/table.hpp"

namespace rabbet::gpu {

Buffer<std::byte> dense_values(const Context& context, const Column& column);
Buffer<std::int64_t> signed_rows(const Context& context, const Buffer<RowId>& rows);

}  // namespace rabbet::gpu
