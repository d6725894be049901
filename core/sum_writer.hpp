#pragma once

#include <cmath>
#include <cstddef>

#include "core/operators.hpp"
#include "core/text.hpp"
#include "core/types.hpp"
#include "kernels/aggregates.hpp"
#include "kernels/big_integer.hpp"

namespace rabbet {

/// Stores a sum as a spec asks, on either processor. Returns false if a total does not fit.
class SumWriter {
 public:
  explicit SumWriter(const SumSpec& spec)
      : output_(spec.output),
        type_(spec.type->id),
        width_(spec.type->width),
        unit_(std::pow(10.0, value_type(*spec.values).scale)) {
    for (int digit = 0; digit < spec.type->precision; ++digit) decimal_bound_.multiply(10);
  }

  template <int Limbs>
  RABBET_HOST_DEVICE bool operator()(const ExactSum<Limbs>& sum, std::byte* out) const {
    if (output_ == SumSpec::Output::average) return store(sum.average() / unit_, out);
    if (output_ == SumSpec::Output::total && !fits(sum)) return false;
    if (width_ == 8) return store(sum.limbs[0], out);
    const int words = width_ / 8;
    for (int i = 0; i < words; ++i) store(sum.limb(i), out + 8 * i);
    return output_ != SumSpec::Output::state || store(sum.count, out + 8 * (words - 1));
  }

  RABBET_HOST_DEVICE bool operator()(const WideRealSum& sum, std::byte* out) const {
    if (output_ == SumSpec::Output::state) return store(sum, out);
    return store(output_ == SumSpec::Output::total ? sum.total() : sum.average(), out);
  }

 private:
  template <class T>
  RABBET_HOST_DEVICE static bool store(const T& value, std::byte* out) {
    __builtin_memcpy(out, &value, sizeof value);
    return true;
  }

  template <int Limbs>
  RABBET_HOST_DEVICE bool fits(const ExactSum<Limbs>& sum) const {
    if (type_ == TypeId::uint64) return sum.limbs[1] == 0;
    return sum.fits_signed_word() ||
           (type_ == TypeId::decimal && sum.within(decimal_bound_.limbs, BigInteger::size));
  }

  SumSpec::Output output_;
  TypeId type_;
  int width_;
  double unit_;
  BigInteger decimal_bound_ = BigInteger::of(1);
};

[[noreturn]] inline void refuse_sum(const SumSpec& spec) {
  throw OverflowError("the sum of column " + quote(spec.name) + " does not fit " +
                      to_string(*spec.type) + "; cast it to a wider decimal or to a float");
}

}  // namespace rabbet
