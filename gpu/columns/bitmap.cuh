#pragma once

#include <cstddef>
#include <cstdint>

#include "gpu/launch.cuh"
#include "gpu/memory.hpp"
#include "rabbet/table.hpp"

namespace rabbet::gpu {

using Bitmap = Buffer<std::uint8_t>;

template <class Test>
struct PackBits {
  Test test;
  std::size_t count;
  std::uint8_t* out;

  RABBET_DEVICE void operator()(std::size_t byte) const {
    unsigned bits = 0;
    for (unsigned bit = 0; bit < 8; ++bit) {
      if (byte * 8 + bit < count && test(byte * 8 + bit)) bits |= 1U << bit;
    }
    out[byte] = static_cast<std::uint8_t>(bits);
  }
};

/// An Arrow bitmap of `test(i)`. It is padded to 64 bytes, as readers on a GPU take whole words.
template <class Test>
Bitmap make_bitmap(const BudgetPtr& budget, std::size_t count, Test test) {
  auto bitmap = make<std::uint8_t>(budget, round_up(ceil_div(count, 8), 64));
  for_each(bitmap.size(), PackBits<Test>{test, count, bitmap.data()});
  return bitmap;
}

/// An array that owns its buffers. An empty `validity` means that no value is NULL.
template <class... Buffers>
Array device_array(TypePtr type, std::size_t length, const Bitmap& validity,
                   const Buffers&... buffers) {
  return {std::move(type),
          length,
          0,
          {validity.empty() ? nullptr : validity.data(), buffers.data()...},
          {},
          own_all({validity.owner(), buffers.owner()...}),
          Location::device};
}

}  // namespace rabbet::gpu
