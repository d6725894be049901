#pragma once

#include <cstdint>

#include "kernels/domain.hpp"
#include "kernels/portable.hpp"
#include "rabbet/options.hpp"

namespace rabbet {

/// In place of a sign: only `a`, or only `b`, is NULL. So NULL sorts last.
inline constexpr std::int8_t only_a_null = 2, only_b_null = -2;

/// The sign of a - b, given that of their words; two NULLs give 0. `b` is in its own domain.
RABBET_HOST_DEVICE std::int8_t sign_with_status(int word_sign, std::uint8_t a, std::uint8_t b) {
  const int nulls = three_way(a == null_value, b == null_value);
  const int sign = word_sign != 0 ? word_sign : three_way(a == above, a == below);
  return static_cast<std::int8_t>(nulls != 0 || a == null_value ? 2 * nulls : sign);
}

/// The ways in which a column can decide between a row and a later one.
enum Seen : std::uint8_t { rising = 1, falling = 2, nulls_first = 4, nulls_last = 8 };

RABBET_HOST_DEVICE std::uint8_t seen_in(std::int8_t sign) {
  return (sign == -1 ? rising : 0) | (sign == 1 ? falling : 0) |
         (sign == only_a_null ? nulls_first : 0) | (sign == only_b_null ? nulls_last : 0);
}

/// Whether a column has kept to one direction, and to one end for its NULLs.
RABBET_HOST_DEVICE bool one_direction(std::uint8_t seen) {
  constexpr int values = rising | falling, nulls = nulls_first | nulls_last;
  return (seen & values) != values && (seen & nulls) != nulls;
}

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

/// The comparison that holds of two values exactly when this one does not.
RABBET_HOST_DEVICE Comparison negated(Comparison op) {
  switch (op) {
    case Comparison::eq: return Comparison::ne;
    case Comparison::ne: return Comparison::eq;
    case Comparison::lt: return Comparison::ge;
    case Comparison::le: return Comparison::gt;
    case Comparison::gt: return Comparison::le;
    default: return Comparison::lt;
  }
}

}  // namespace rabbet
