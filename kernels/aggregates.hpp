#pragma once

// The states of aggregates. Each is plain data with an identity, `none`, and a `merge` that may be
// applied in any order. A row's value is a state too, so a backend needs only a reduction by key.

#include <cstddef>
#include <cstdint>

#include "kernels/domain.hpp"
#include "kernels/portable.hpp"
#include "kernels/text.hpp"
#include "rabbet/buffer.hpp"

namespace rabbet {

/// A count, or a sum that is known not to overflow.
struct Tally {
  std::int64_t value;

  RABBET_HOST_DEVICE static Tally none() { return {0}; }
  RABBET_HOST_DEVICE void merge(const Tally& other) { value += other.value; }
};

/// A two's complement sum, least significant limb first, and the number of its terms. With one limb
/// more than its terms have, it cannot overflow. Partials hold these bytes.
template <int Limbs>
struct ExactSum {
  std::uint64_t limbs[Limbs];
  std::int64_t count;

  RABBET_HOST_DEVICE static ExactSum none() { return {}; }

  /// `value` * 2^(64 * `limb`), as a sum of `count` terms.
  RABBET_HOST_DEVICE static ExactSum of(Int128 value, std::int64_t count, int limb = 0) {
    ExactSum sum{{}, count};
    for (int i = limb; i < Limbs; ++i, value >>= 64)
      sum.limbs[i] = static_cast<std::uint64_t>(value);
    return sum;
  }

  /// One value of a domain of `Limbs` - 1 words, which `word(w)` gives.
  template <class F>
  RABBET_HOST_DEVICE static ExactSum of_term(F word, Domain domain) {
    const Int128 offset = domain.kind == Domain::Kind::unsigned64 ? least_word : 0;
    ExactSum sum = of(word(Limbs - 2) - offset, 1);
    for (int w = 1; w < Limbs - 1; ++w) sum.merge(of(word(Limbs - 2 - w), 0, w));
    return sum;
  }

  RABBET_HOST_DEVICE void merge(const ExactSum& other) {
    UInt128 carry = 0;
    for (int i = 0; i < Limbs; ++i) {
      carry = (carry >> 64) + limbs[i] + other.limbs[i];
      limbs[i] = static_cast<std::uint64_t>(carry);
    }
    count += other.count;
  }

  RABBET_HOST_DEVICE bool negative() const { return limbs[Limbs - 1] >> 63 != 0; }

  /// Any limb of the sum, extended by its sign.
  RABBET_HOST_DEVICE std::uint64_t limb(int i) const {
    return i < Limbs ? limbs[i] : -static_cast<std::uint64_t>(negative());
  }

  RABBET_HOST_DEVICE bool fits_signed_word() const {
    bool fits = true;
    for (int i = 1; i < Limbs; ++i) fits &= limbs[i] == -(limbs[0] >> 63);
    return fits;
  }

  RABBET_HOST_DEVICE ExactSum magnitude() const {
    if (!negative()) return *this;
    ExactSum flipped = *this;
    for (std::uint64_t& each : flipped.limbs) each = ~each;
    flipped.merge(of(1, 0));
    return flipped;
  }

  /// Whether the magnitude is less than a number of `size` limbs.
  RABBET_HOST_DEVICE bool within(const std::uint64_t* bound, int size) const {
    const ExactSum own = magnitude();
    for (int i = size - 1; i >= 0; --i) {
      if (own.limb(i) != bound[i]) return own.limb(i) < bound[i];
    }
    return false;
  }

  RABBET_HOST_DEVICE double average() const {
    if (fits_signed_word())
      return static_cast<double>(static_cast<Word>(limbs[0])) / static_cast<double>(count);
    const ExactSum own = magnitude();
    double total = 0;
    for (int i = Limbs - 1; i >= 0; --i) total = total * 0x1p64 + static_cast<double>(own.limbs[i]);
    return (negative() ? -total : total) / static_cast<double>(count);
  }
};

/// A sum of floats that keeps huge terms apart, scaled down, so that only a final result can
/// overflow. Partials hold these bytes.
struct WideRealSum {
  static constexpr double least_huge = 0x1p900;
  static constexpr double huge_unit = 0x1p128;

  double small, huge;
  std::int64_t count;

  RABBET_HOST_DEVICE static WideRealSum none() { return {}; }
  RABBET_HOST_DEVICE static WideRealSum of(double value, std::int64_t count = 1) {
    if (value > -least_huge && value < least_huge) return {value, 0, count};
    return {0, value / huge_unit, count};
  }

  RABBET_HOST_DEVICE void merge(const WideRealSum& other) {
    small += other.small;
    huge += other.huge;
    count += other.count;
  }

  RABBET_HOST_DEVICE double total() const { return small + huge * huge_unit; }
  RABBET_HOST_DEVICE double average() const {
    const auto terms = static_cast<double>(count);
    return huge == 0 ? small / terms : small / terms + huge / terms * huge_unit;
  }
};

/// The same while nothing overflows, without the count.
struct RealSum {
  double sum;

  RABBET_HOST_DEVICE static RealSum none() { return {}; }
  RABBET_HOST_DEVICE void merge(const RealSum& other) { sum += other.sum; }
};

/// The size of the state that a partial holds for a sum of values of this domain.
RABBET_HOST_DEVICE std::size_t sum_state_bytes(Domain domain) {
  if (domain.kind == Domain::Kind::real) return sizeof(WideRealSum);
  return sizeof(std::uint64_t) * (static_cast<std::size_t>(domain.words) + 2);
}

/// The first row with the least word. Inverted words give the greatest. Since ties go to the lower
/// row, any value beats the identity, and none is reserved.
struct [[gnu::packed, gnu::aligned(8)]] LeastWord {
  Int128 bits;

  RABBET_HOST_DEVICE static LeastWord of(Word word, RowId row) {
    return {Int128{word} << 64 | row};
  }
  RABBET_HOST_DEVICE static LeastWord none() { return of(greatest_word, no_row); }
  RABBET_HOST_DEVICE void merge(const LeastWord& other) {
    const Int128 mine = bits, theirs = other.bits;
    bits = theirs < mine ? theirs : mine;
  }
  RABBET_HOST_DEVICE RowId best_row() const { return static_cast<RowId>(bits); }
};

/// The same for values of several words.
struct LeastWords {
  Word words[most_words];
  RowId row;

  RABBET_HOST_DEVICE static LeastWords none() {
    return {{greatest_word, greatest_word, greatest_word, greatest_word}, no_row};
  }

  RABBET_HOST_DEVICE void merge(const LeastWords& other) {
    int w = 0;
    while (w < most_words && words[w] == other.words[w]) ++w;
    if (w < most_words ? other.words[w] < words[w] : other.row < row) *this = other;
  }
  RABBET_HOST_DEVICE RowId best_row() const { return row; }
};

/// The first row with the least or the greatest text.
struct ExtremeText {
  std::uint64_t digit;  ///< See `text_digit`; inverted for the greatest. It settles most contests.
  Text text;
  RowId row;
  std::int32_t flip;  ///< -1 for the greatest, else 0.

  RABBET_HOST_DEVICE static ExtremeText none() { return {~std::uint64_t{0}, {}, no_row, 0}; }

  RABBET_HOST_DEVICE static ExtremeText of(Text text, RowId row, bool greatest) {
    const std::int32_t flip = greatest ? -1 : 0;
    return {text_digit(text, 0) ^ flip, text, row, flip};
  }

  RABBET_HOST_DEVICE void merge(const ExtremeText& other) {
    std::uint64_t mine = digit, theirs = other.digit;
    for (std::size_t from = text_digit_bytes; mine == theirs && from < text.size;
         from += text_digit_bytes) {
      mine = text_digit(text, from) ^ flip;
      theirs = text_digit(other.text, from) ^ flip;
    }
    if (theirs < mine || (theirs == mine && other.row < row)) *this = other;
  }
  RABBET_HOST_DEVICE RowId best_row() const { return row; }
};

}  // namespace rabbet
