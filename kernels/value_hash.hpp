#pragma once

// The hash that spills and shuffles partition on. It depends on a key's value alone, so inputs that
// never see each other's types still agree.
//
// A number stands for its exact value modulo a prime. Scaling by a unit, a power of ten or a power
// of two is a multiplication there, so every form of one value has one residue.

#include <cstddef>
#include <cstdint>

#include "kernels/domain.hpp"
#include "kernels/hash.hpp"
#include "kernels/portable.hpp"
#include "kernels/text.hpp"

namespace rabbet {

/// 2^61 - 1. Since 2^61 is 1 modulo it, reducing and doubling are shifts.
inline constexpr std::uint64_t value_prime = (std::uint64_t{1} << 61) - 1;

/// Reduces a number below twice the prime.
RABBET_HOST_DEVICE std::uint64_t reduce_once(std::uint64_t sum) {
  return (sum + ((sum + 1) >> 61)) & value_prime;
}

RABBET_HOST_DEVICE std::uint64_t residue(Word word) {
  const Word folded = (word & static_cast<Word>(value_prime)) + (word >> 61);
  const auto lift = static_cast<std::uint64_t>(folded >> 63) & value_prime;
  return reduce_once(static_cast<std::uint64_t>(folded) + lift);
}

RABBET_HOST_DEVICE std::uint64_t multiply_residues(std::uint64_t a, std::uint64_t b) {
  const UInt128 product = UInt128{a} * b;
  return reduce_once((static_cast<std::uint64_t>(product) & value_prime) +
                     static_cast<std::uint64_t>(product >> 61));
}

/// Multiplies a residue by 2^`shift`, for a shift below 61.
RABBET_HOST_DEVICE std::uint64_t shift_residue(std::uint64_t value, unsigned shift) {
  return (value << shift & value_prime) | value >> (61 - shift);
}

/// The residue of the unit that an integer domain counts.
RABBET_HOST_DEVICE std::uint64_t unit_residue(Domain domain) {
  constexpr auto order = static_cast<Word>(value_prime - 1);  // 10^order is 1.
  std::uint64_t unit = residue(domain.multiplier);
  std::uint64_t square = 10;
  for (Word power = (domain.exponent + order) % order; power != 0; power /= 2) {
    if (power % 2 != 0) unit = multiply_residues(unit, square);
    square = multiply_residues(square, square);
  }
  return unit;
}

// A fingerprint is a word that equal values share. That of a finite number is its residue.

inline constexpr std::uint64_t null_fingerprint = value_prime;

RABBET_HOST_DEVICE std::uint64_t unsigned_fingerprint(Word word) {
  return reduce_once(residue(word) + 4);  // The word is the value less 2^63, which is 4.
}

/// `word(w)` gives word `w` of `count`, and `unit` comes from `unit_residue`.
template <class F>
RABBET_HOST_DEVICE std::uint64_t scaled_fingerprint(F word, int count, std::uint64_t unit) {
  std::uint64_t value = residue(word(0));
  for (int w = 1; w < count; ++w) value = reduce_once(shift_residue(value, 3) + residue(word(w)));
  return multiply_residues(value, unit);
}

RABBET_HOST_DEVICE std::uint64_t real_fingerprint(Word word) {
  constexpr Word hidden_bit = Word{1} << 52;
  const Word magnitude = word < 0 ? -word : word;
  const auto exponent = static_cast<unsigned>(magnitude >> 52);
  if (exponent == 2047) return static_cast<std::uint64_t>(word);  // NaN and the infinities.
  const Word mantissa = (magnitude & (hidden_bit - 1)) | (exponent == 0 ? 0 : hidden_bit);
  // The value is the mantissa times 2^(exponent - 1075), and -1075 is 23 modulo 61.
  const unsigned shift = ((exponent == 0 ? 1 : exponent) + 23) % 61;
  return shift_residue(residue(word < 0 ? -mantissa : mantissa), shift);
}

/// Hashes a key column by column: `extend` takes `start()`, then its own result.
class ValueHash {
 public:
  RABBET_HOST_DEVICE explicit ValueHash(std::uint64_t seed)
      : start_(hash_word<std::uint64_t>(mix(seed), 0x52DCE729DA3ED7B5)),
        factor_(hash_word<std::uint64_t>(start_, 0x2545F4914F6CDD1D) | 1) {}

  RABBET_HOST_DEVICE std::uint64_t start() const { return start_; }

  RABBET_HOST_DEVICE std::uint64_t text_fingerprint(Text text) const {
    return hash_text(start_, text);
  }

  /// The seed picks a multiplier, not just a mask, so that keys which one seed or a table's hash
  /// puts together are spread by any other seed.
  RABBET_HOST_DEVICE std::uint64_t extend(std::uint64_t hash, std::uint64_t fingerprint) const {
    const std::uint64_t product = (fingerprint ^ hash ^ (hash >> 32)) * factor_;
    return mix(product ^ (product >> 29));
  }

 private:
  std::uint64_t start_, factor_;
};

}  // namespace rabbet
