#pragma once

#include "core/context.hpp"
#include "gpu/keys/codes.cuh"
#include "gpu/tables/hash_table.cuh"

namespace rabbet::gpu {

/// The codes that are not rejected, with their rows, ordered by which of 256 slices of the table
/// they belong to. One pass counts and one moves, so any skew is safe.
Codes order_by_slice(const Context& context, const CodesView& codes, const HashTable& table);

}  // namespace rabbet::gpu
