#pragma once

// Codes of one word that keep the order of their keys. Digits fill a code from its top bit down.

#include <cstddef>
#include <cstdint>

#include "kernels/domain.hpp"
#include "kernels/portable.hpp"

namespace rabbet {

/// The words in a node of a search tree: one cache line.
inline constexpr std::size_t node_words = 8;

/// How a sorted column runs.
struct ColumnOrder {
  bool descending = false;
  bool nulls_first = false;

  bool operator==(const ColumnOrder&) const = default;
};

/// One word of a column, as some bits of a code.
struct OrderedDigit {
  Word min = 0, max = 0;
  int dropped = 0;          ///< Low bits for which the code has no room.
  std::uint64_t unit = 0;   ///< What one step of this digit adds; 0 stands for 2^64.
  std::uint64_t first = 0;  ///< The digit of `min`.
  std::uint64_t null_digit = 0;
  /// `exact` if NULL has a digit; otherwise the end of the range beyond which it lies.
  Status null_place = exact;

  /// Extends a code whose key is `place` it: `exact` until a digit cannot spell the key, and from
  /// then on just `below` or `above` every key with the digits so far.
  RABBET_HOST_DEVICE void append(Word word, std::uint8_t status, std::uint64_t& code,
                                 std::uint8_t& place) const {
    const bool null = status == null_value;
    if (null) word = null_place == above ? max : min;
    const std::uint8_t beyond = word < min ? std::uint8_t{below} : std::uint8_t{above};
    const Word kept = word < min ? min : word > max ? max : word;
    const std::uint8_t next = null ? std::uint8_t{null_place} : kept != word ? beyond : status;
    const std::uint64_t distance = static_cast<std::uint64_t>(kept) - min;
    const std::uint64_t digit = null && next == exact ? null_digit : (distance >> dropped) + first;
    const std::uint64_t bits = digit * unit + (next == above ? unit - 1 : 0);
    code += place == exact ? bits : 0;
    place = place == exact ? next : place;
  }
};

}  // namespace rabbet
