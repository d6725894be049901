#pragma once

// Loops over rows of which any may be `no_row`.

#include <cstdint>

#include "kernels/portable.hpp"
#include "rabbet/buffer.hpp"

namespace rabbet::cpu {

/// All ones, or zero for `no_row`. A comparison would write part of a register, and so could make
/// each row wait for the load of the row before.
RABBET_HOST_DEVICE std::uint64_t presence(RowId row) {
  return ((std::uint64_t{row} + 1) >> 32) - 1;
}

/// Row 0 in place of `no_row`, without a branch, so that a loop can read first and mask afterwards.
RABBET_HOST_DEVICE RowId readable(RowId row) { return static_cast<RowId>(row & presence(row)); }

}  // namespace rabbet::cpu
