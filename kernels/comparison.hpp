#pragma once

#include "kernels/portable.hpp"
#include "rabbet/options.hpp"

namespace rabbet {

/// Whether `a op b` holds, given the sign (-1, 0 or 1) of a - b.
RABBET_HOST_DEVICE bool holds(Comparison op, int sign) {
  // Three bits for each comparison, in the enumeration's order: greater, equal, less.
  constexpr unsigned truth = 0b110'100'011'001'101'010;
  return (truth >> (3 * static_cast<int>(op) + sign + 1) & 1) != 0;
}

/// The comparison that holds with the operands swapped.
RABBET_HOST_DEVICE Comparison mirrored(Comparison op) {
  switch (op) {
    case Comparison::lt: return Comparison::gt;
    case Comparison::le: return Comparison::ge;
    case Comparison::gt: return Comparison::lt;
    case Comparison::ge: return Comparison::le;
    default: return op;
  }
}

}  // namespace rabbet
