#include "cpu/gather/fixed.hpp"

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "cpu/gather/walk.hpp"

namespace rabbet::cpu {
namespace {

/// Calls `run` with the width, as a constant where it is a common one.
template <class Run>
void with_width(std::size_t width, Run run) {
  switch (width) {
    case 1: return run(std::integral_constant<std::size_t, 1>{});
    case 2: return run(std::integral_constant<std::size_t, 2>{});
    case 4: return run(std::integral_constant<std::size_t, 4>{});
    case 8: return run(std::integral_constant<std::size_t, 8>{});
    case 16: return run(std::integral_constant<std::size_t, 16>{});
    case 32: return run(std::integral_constant<std::size_t, 32>{});
    default: return run(width);
  }
}

/// Copies one value, or writes zeros in its place.
template <std::size_t width>
void copy_or_zero(std::byte* out, const std::byte* value,
                  std::integral_constant<std::size_t, width>, std::uint64_t present) {
  constexpr std::size_t step = width < 8 ? width : 8;
  for (std::size_t at = 0; at < width; at += step) {
    std::uint64_t word = 0;
    std::memcpy(&word, value + at, step);
    word &= present;
    std::memcpy(out + at, &word, step);
  }
}

void copy_or_zero(std::byte* out, const std::byte* value, std::size_t width,
                  std::uint64_t present) {
  present ? std::memcpy(out, value, width) : std::memset(out, 0, width);
}

template <bool may_miss, class Width>
void gather_contiguous(const std::byte* values, Width width, const RowId* rows, std::size_t count,
                       bool prefetch, std::byte* out) {
  const auto address = [=](std::size_t i) {
    return values + std::size_t{may_miss ? readable(rows[i]) : rows[i]} * width;
  };
  const auto copy = [=](std::size_t i) {
    if constexpr (may_miss) {
      copy_or_zero(out + i * width, address(i), width, presence(rows[i]));
    } else {
      std::memcpy(out + i * width, address(i), width);
    }
  };
  if (prefetch) return for_each_prefetched(count, address, copy);
#pragma GCC unroll 4
  for (std::size_t i = 0; i < count; ++i) copy(i);
}

}  // namespace

void gather_fixed(const Context&, const std::byte* values, std::size_t count, std::size_t width,
                  const Selection& rows, std::byte* out) {
  const bool prefetch = prefetch_pays(rows, count, width);
  with_width(width, [&](auto size) {
    const auto loop = rows.may_miss ? gather_contiguous<true, decltype(size)>
                                    : gather_contiguous<false, decltype(size)>;
    loop(values, size, rows.rows.data(), rows.size, prefetch, out);
  });
}

void gather_fixed(const ChunkLocator& locator, const std::byte* const* chunks, std::size_t width,
                  const Selection& rows, std::byte* out) {
  const bool prefetch = prefetch_pays(rows, locator.rows(), width);
  const RowId* ids = rows.rows.data();
  with_width(width, [&](auto size) {
    const auto address = [=](Place place) { return chunks[place.chunk] + place.row * size; };
    walk(locator, rows, prefetch, address, [=](std::size_t i, Place place) {
      copy_or_zero(out + i * size, address(place), size, presence(ids[i]));
    });
  });
}

}  // namespace rabbet::cpu
