#include "cpu/gather/fixed.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <cstring>
#include <tuple>
#include <type_traits>
#include <xsimd/xsimd.hpp>

#include "cpu/gather/walk.hpp"

namespace rabbet::cpu {
namespace {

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

/// Calls `copy(i)` for every `step` rows of all but the last few, and returns where it stopped.
/// Scattered rows are each prefetched; for others, every line is likely to hold two of eight.
template <bool scattered, std::size_t step, class Address, class Copy>
std::size_t copy_ahead(std::size_t count, Address address, Copy copy) {
  for (std::size_t i = 0; scattered && i < std::min(count, lookahead); ++i) {
    __builtin_prefetch(address(i));
  }
  std::size_t i = 0;
  for (; i + lookahead + 8 <= count; i += 8) {
#pragma GCC unroll 8
    for (std::size_t j = 0; j < 8; j += scattered ? 1 : 4) {
      __builtin_prefetch(address(i + lookahead + j));
    }
#pragma GCC unroll 8
    for (std::size_t j = 0; j < 8; j += step) copy(i + j);
  }
  return i;
}

/// A batch this large is part of a result that will not stay in cache. Writing it past the caches
/// saves reading its lines first, and leaves room there for the table.
constexpr std::size_t streamed_rows = 30'000;

template <class Width, std::size_t bytes>
constexpr bool is_width = std::is_same_v<Width, std::integral_constant<std::size_t, bytes>>;

template <bool may_miss, bool scattered, class Width>
void gather_contiguous(const std::byte* values, Width width, const RowId* rows, std::size_t count,
                       std::byte* out) {
  const auto address = [=](std::size_t i) {
    return values + std::size_t{may_miss ? readable(rows[i]) : rows[i]} * width;
  };
  const auto copy_to = [=](std::byte* to, std::size_t i) {
    if constexpr (may_miss) {
      copy_or_zero(to, address(i), width, presence(rows[i]));
    } else {
      std::memcpy(to, address(i), width);
    }
  };
  const auto copy = [=](std::size_t i) { copy_to(out + i * width, i); };
  std::size_t done = 0;
  if constexpr (is_width<Width, 4> || is_width<Width, 8>) {
    using Value = std::conditional_t<is_width<Width, 4>, std::uint32_t, std::uint64_t>;
    using Vector = xsimd::make_sized_batch_t<Value, 16 / sizeof(Value)>;
    if (count >= streamed_rows && reinterpret_cast<std::uintptr_t>(out) % 16 == 0) {
      done = copy_ahead<scattered, Vector::size>(count, address, [=](std::size_t i) {
        std::array<Value, Vector::size> lanes;
        for (std::size_t j = 0; j < lanes.size(); ++j)
          copy_to(reinterpret_cast<std::byte*>(&lanes[j]), i + j);
        std::make_from_tuple<Vector>(lanes).store(reinterpret_cast<Value*>(out) + i,
                                                  xsimd::stream_mode());
      });
      std::atomic_thread_fence(std::memory_order_seq_cst);  // Such stores are otherwise unordered.
    }
  }
  if (done == 0) done = copy_ahead<scattered, 1>(count, address, copy);
  for (std::size_t i = done; i < count; ++i) copy(i);
}

}  // namespace

void gather_fixed(const std::byte* values, std::size_t count, std::size_t width,
                  const Selection& rows, std::byte* out) {
  const bool prefetch = prefetch_pays(rows, count, width);
  with_width(width, [&](auto size) {
    using Width = decltype(size);
    constexpr decltype(&gather_contiguous<false, false, Width>) loops[2][2] = {
        {gather_contiguous<false, false, Width>, gather_contiguous<false, true, Width>},
        {gather_contiguous<true, false, Width>, gather_contiguous<true, true, Width>}};
    loops[rows.may_miss ? 1 : 0][prefetch ? 1 : 0](values, size, rows.rows.data(), rows.size, out);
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
