#pragma once

#include <cstdint>

#include "kernels/big_integer.hpp"
#include "kernels/domain.hpp"
#include "kernels/portable.hpp"

namespace rabbet {

/// Moves numbers from one domain to another with no rounding: the `Status` keeps what the words
/// cannot. Reals mix only with integers of one word and unit 1.
class Conversion {
 public:
  RABBET_HOST_DEVICE Conversion(Domain from, Domain to)
      : from_(from), to_(to), shift_(from.exponent - to.exponent) {
    if (shift_ < -15 || shift_ > 15) return;
    const bool same = from.multiplier == to.multiplier;
    up_ = (same ? 1 : from.multiplier) * power_of_ten(shift_);
    down_ = (same ? 1 : to.multiplier) * power_of_ten(-shift_);
  }

  /// `in` and `out` may be the same array.
  RABBET_HOST_DEVICE Status operator()(const Word* in, Word* out) const {
    if (from_.kind == Domain::Kind::real) return from_real(word_real(in[0]), out);
    const Word last = in[from_.words - 1];
    const Int128 value = from_.kind == Domain::Kind::unsigned64 ? Int128{last} - least_word : last;
    if (to_.kind == Domain::Kind::real) return to_real(value, out);
    bool small = up_ != 0;
    for (int i = 0; i + 1 < from_.words; ++i) small &= in[i] == 0;
    if (!small) {
      return rescale(from_.words == 1 ? BigInteger::of(value) : BigInteger::of(in, from_.words),
                     out);
    }
    const Int128 scaled = value * up_;
    if (down_ == 1) return store(scaled, exact, out);
    // Dividing 128 bits takes a library call.
    const auto narrow = static_cast<Word>(scaled);
    const Int128 quotient = narrow == scaled ? narrow / down_ : scaled / down_;
    const int rest = three_way<Int128>(scaled, quotient * down_);
    return store(quotient - (rest < 0 ? 1 : 0), rest == 0 ? exact : above, out);
  }

 private:
  RABBET_HOST_DEVICE static Word power_of_ten(int exponent) {
    Word power = 1;
    for (; exponent > 0; --exponent) power *= 10;
    return power;
  }

  RABBET_HOST_DEVICE Status saturate(bool negative, Word* out) const {
    for (int i = 0; i < to_.words; ++i) out[i] = negative ? least_word : greatest_word;
    return negative ? below : above;
  }

  RABBET_HOST_DEVICE Status store(Int128 value, Status status, Word* out) const {
    if (to_.kind == Domain::Kind::unsigned64) value += least_word;
    if (to_.words > 1) {
      const Int128 limbs[2] = {value, value < 0 ? -1 : 0};
      wide_words(limbs, to_.words, out);
      return status;
    }
    if (value < least_word || value > greatest_word) return saturate(value < 0, out);
    out[0] = static_cast<Word>(value);
    return status;
  }

  RABBET_HOST_DEVICE Status from_real(double value, Word* out) const {
    constexpr double beyond = 0x1p65;
    if (!(value > -beyond && value < beyond)) return saturate(value < 0, out);
    const bool narrow = value > -0x1p63 && value < 0x1p63;
    const Int128 whole = narrow ? static_cast<Word>(value) : static_cast<Int128>(value);
    const int rest = narrow ? three_way(value, static_cast<double>(static_cast<Word>(whole))) : 0;
    return store(whole - (rest < 0 ? 1 : 0), rest == 0 ? exact : above, out);
  }

  RABBET_HOST_DEVICE static Status to_real(Int128 value, Word* out) {
    if (value > -(Word{1} << 53) && value < Word{1} << 53) {
      out[0] = real_word(static_cast<double>(static_cast<Word>(value)));
      return exact;
    }
    const auto nearest = static_cast<double>(value);
    out[0] = real_word(nearest);
    const int rest = three_way(value, static_cast<Int128>(nearest));
    return rest == 0 ? exact : rest < 0 ? below : above;
  }

  /// The general case: wide values, or units far apart. Days are never this far from another unit.
  RABBET_HOST_DEVICE Status rescale(BigInteger value, Word* out) const {
    constexpr int step = 18;
    for (int left = shift_; left > 0; left -= step) {
      value.multiply(power_of_ten(left < step ? left : step));
      if (!value.fits(most_words)) return saturate(value.negative(), out);
    }
    Status status = exact;
    for (int left = -shift_; left > 0; left -= step) {
      if (value.divide(power_of_ten(left < step ? left : step)) != 0) status = above;
    }
    if (to_.kind == Domain::Kind::unsigned64) value.add(least_word, 0);
    if (!value.fits(to_.words)) return saturate(value.negative(), out);
    wide_words(value.limbs, to_.words, out);
    // The very top of the range carries into the sign; no valid decimal lies there.
    return !value.negative() && out[0] < 0 ? saturate(false, out) : status;
  }

  Domain from_, to_;
  int shift_;
  Word up_ = 0, down_ = 0;  ///< The ratio of the units, or zeros if it is too large for them.
};

}  // namespace rabbet
