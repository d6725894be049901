#pragma once

// Every number, whatever its Arrow type, is read as one or more signed words, most significant
// first. Within a domain, equal values have equal words, and words compare as the values do.

#include <cstdint>

#include "kernels/bits.hpp"
#include "kernels/portable.hpp"

namespace rabbet {

using Word = std::int64_t;

inline constexpr Word least_word = INT64_MIN;
inline constexpr Word greatest_word = INT64_MAX;
inline constexpr int most_words = 4;

struct Domain {
  enum class Kind : std::uint8_t { none, integer, unsigned64, real, text };

  Kind kind = Kind::none;  ///< `none` is the null type's, and holds no value.
  int words = 1;
  int exponent = 0;    ///< An integer counts units of `multiplier` * 10^`exponent`.
  int multiplier = 1;  ///< 864 for days, else 1.

  bool operator==(const Domain&) const = default;
};

/// How a value relates to the words that stand for it. One from another domain may fall between two
/// of this one's values, or outside them all; the words are then those of a neighbour.
enum Status : std::uint8_t { exact = 0, null_value = 1, below = 2, above = 3 };

RABBET_HOST_DEVICE Word unsigned_word(std::uint64_t value) {
  return static_cast<Word>(value) ^ least_word;
}

/// -0.0 becomes 0.0, and every NaN one value above infinity.
RABBET_HOST_DEVICE Word real_word(double value) {
  const Word bits = load<Word>(&value);
  const Word magnitude = bits & greatest_word;
  if (magnitude > 0x7FF0000000000000) return greatest_word;
  return bits < 0 ? -magnitude : magnitude;
}

RABBET_HOST_DEVICE double word_real(Word word) {
  const Word bits = word < 0 ? -word | least_word : word;
  return load<double>(&bits);
}

/// Turns a little-endian two's complement number into words. Each is a signed digit, so a number
/// that fits 64 bits has zeros in all but the last.
RABBET_HOST_DEVICE void wide_words(const void* limbs, int count, Word* words) {
  std::uint64_t carry = 0;
  for (int i = 0; i < count; ++i) {
    const std::uint64_t digit = load<std::uint64_t>(limbs, i) + carry;
    carry = static_cast<std::uint64_t>(digit < carry) + (digit >> 63);
    words[count - 1 - i] = static_cast<Word>(digit);
  }
}

}  // namespace rabbet
