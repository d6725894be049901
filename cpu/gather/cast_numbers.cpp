#include "cpu/gather/cast_numbers.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <string>
#include <type_traits>
#include <vector>

#include "kernels/half.hpp"

namespace rabbet::cpu {
namespace {

/// Calls `run` with the array's values, which are integers of up to 64 bits.
template <class Run>
void with_integers(const Array& array, Run run) {
  with_unsigned(array.type->width, [&]<class Unsigned>(Unsigned) {
    is_unsigned_integer(*array.type) ? run(array.values<Unsigned>())
                                     : run(array.values<std::make_signed_t<Unsigned>>());
  });
}

template <class To>
void to_float(const Array& array, To* out) {
  const auto convert = [out](auto values) { std::copy(values.begin(), values.end(), out); };
  if (array.type->id == TypeId::float16) {
    for (const auto half : array.values<std::uint16_t>())
      *out++ = static_cast<To>(half_to_double(half));
  } else if (array.type->id == TypeId::float32) {
    convert(array.values<float>());
  } else {
    with_integers(array, convert);
  }
}

template <class To>
void to_finer_unit(const Array& array, const Bitmap& validity, const Type& target, To* out) {
  const std::int64_t factor = array.type->tick_ns / target.tick_ns;
  for (std::size_t i = 0; i < array.length; ++i) {
    const std::int64_t ticks = load_signed(array.buffers[1], array.type->width, array.offset + i);
    if (__builtin_mul_overflow(ticks, factor, out + i) && is_valid(validity.data(), i)) {
      throw OverflowError("the " + to_string(*array.type) + " value " + std::to_string(ticks) +
                          " is outside the range of " + to_string(target));
    }
  }
}

/// Two's complement, least significant limb first.
using Int256 = std::array<std::uint64_t, 4>;

template <class T>
Int256 extended(const T& value, bool is_signed) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(&value);
  Int256 wide;
  wide.fill(-std::uint64_t{is_signed && bytes[sizeof(T) - 1] >= 0x80});
  std::memcpy(wide.data(), bytes, sizeof(T));
  return wide;
}

void multiply(Int256& value, std::uint64_t factor) {
  UInt128 carry = 0;
  for (std::uint64_t& limb : value) {
    carry += UInt128{limb} * factor;
    limb = static_cast<std::uint64_t>(carry);
    carry >>= 64;
  }
}

/// Calls `run` with a zero of a type that is as wide as an integer or a decimal.
template <class Run>
void with_storage(const Type& type, Run run) {
  type.width == 32   ? run(Int256{})
  : type.width == 16 ? run(UInt128{})
                     : with_unsigned(type.width, run);
}

/// The target's precision covers the source's, so no value overflows.
void to_decimal(const Array& array, const Type& target, std::byte* out) {
  constexpr int most_digits = 19;
  std::vector<std::uint64_t> factors;
  for (int digit = 0; digit < target.scale - array.type->scale; ++digit) {
    if (digit % most_digits == 0) factors.push_back(1);
    factors.back() *= 10;
  }
  const auto width = static_cast<std::size_t>(target.width);
  const bool is_signed = !is_unsigned_integer(*array.type);
  with_storage(*array.type, [&]<class From>(From) {
    for (std::size_t i = 0; i < array.length; ++i) {
      Int256 value = extended(load<From>(array.buffers[1], array.offset + i), is_signed);
      for (const std::uint64_t factor : factors) multiply(value, factor);
      // The next value overwrites the high limbs, or the allocation's padding takes them.
      std::memcpy(out + i * width, value.data(), sizeof value);
    }
  });
}

}  // namespace

Buffer<std::byte> cast_numbers(const Context& context, const Array& array, const Bitmap& validity,
                               const Type& target) {
  const auto buffer =
      allocate_bytes(context.results, array.length * static_cast<std::size_t>(target.width));
  std::byte* out = buffer.data();
  if (target.id == TypeId::decimal) {
    to_decimal(array, target, out);
  } else if (is_floating(target)) {
    target.width == 4 ? to_float(array, reinterpret_cast<float*>(out))
                      : to_float(array, reinterpret_cast<double*>(out));
  } else if (target.tick_ns != 0) {
    target.width == 4
        ? to_finer_unit(array, validity, target, reinterpret_cast<std::int32_t*>(out))
        : to_finer_unit(array, validity, target, reinterpret_cast<std::int64_t*>(out));
  } else {
    with_unsigned(target.width, [&]<class To>(To) {
      with_integers(array, [&](auto values) {
        std::copy(values.begin(), values.end(), reinterpret_cast<To*>(out));
      });
    });
  }
  return buffer;
}

}  // namespace rabbet::cpu
