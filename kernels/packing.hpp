#pragma once

#include <cstdint>

#include "kernels/domain.hpp"
#include "kernels/portable.hpp"

namespace rabbet {

/// The words seen so far; empty at first.
struct WordRange {
  Word min = greatest_word;
  Word max = least_word;

  RABBET_HOST_DEVICE void add(WordRange other) {
    min = other.min < min ? other.min : min;
    max = other.max > max ? other.max : max;
  }

  /// One less than the number of words in the range, so that the whole of them can be counted.
  RABBET_HOST_DEVICE std::uint64_t span() const {
    return min > max ? 0 : static_cast<std::uint64_t>(max) - static_cast<std::uint64_t>(min);
  }
};

/// One digit of a packed key, which is a number in mixed radix.
struct PackedField {
  std::uint64_t min = 0, span = 0;
  std::uint64_t stride = 1;
  std::uint64_t null_digit = 0;  ///< What NULL becomes.
  bool null_allowed = false;     ///< If not, NULL is rejected.

  /// Adds this digit to `code`. Returns false if no key that the field was made for has it.
  RABBET_HOST_DEVICE bool pack(Word word, std::uint8_t status, std::uint64_t& code) const {
    const std::uint64_t digit = static_cast<std::uint64_t>(word) - min;
    code += (status == exact ? digit : null_digit) * stride;
    return ((status == exact) & (digit <= span)) | ((status == null_value) & null_allowed);
  }
};

}  // namespace rabbet
