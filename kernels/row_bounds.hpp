#pragma once

#include "kernels/portable.hpp"
#include "rabbet/buffer.hpp"

namespace rabbet {

/// How far a list of rows reaches.
struct RowBounds {
  RowId end = 0;   ///< Past the greatest real row: `no_row` wraps to 0.
  RowId last = 0;  ///< The greatest, `no_row` included.

  RABBET_HOST_DEVICE static RowBounds of(RowId row) { return {row + 1, row}; }

  RABBET_HOST_DEVICE void add(RowBounds other) {
    end = other.end > end ? other.end : end;
    last = other.last > last ? other.last : last;
  }
};

}  // namespace rabbet
