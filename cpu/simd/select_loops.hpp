#pragma once

// Loops that turn per-row answers into lists of positions. See loops.hpp for how they are compiled.

#include <cstddef>
#include <cstdint>
#include <xsimd/xsimd.hpp>

#include "cpu/simd/table.hpp"

namespace rabbet::cpu {
namespace {

/// Only with vectors this wide is `compress` one instruction.
template <class Arch>
constexpr bool compresses = xsimd::batch<RowId, Arch>::size == 16;

/// The positions of the set bits of every byte, for the other instruction sets.
struct BitPositions {
  alignas(32) RowId of[256][8] = {};

  constexpr BitPositions() {
    for (unsigned byte = 0; byte < 256; ++byte) {
      for (unsigned bit = 0, count = 0; bit < 8; ++bit) {
        if ((byte >> bit & 1) != 0) of[byte][count++] = bit;
      }
    }
  }
};

inline constexpr BitPositions bit_positions;

RABBET_HOST_DEVICE RowId* append_from_table(std::uint64_t bits, RowId base, RowId* out) {
  using Eight = RowId __attribute__((vector_size(32)));
  if (bits == 0) return out;
  Eight first = base + Eight{};
#pragma GCC unroll 8
  for (int byte = 0; byte < 8; ++byte, bits >>= 8, first += 8) {
    Eight positions;
    __builtin_memcpy(&positions, bit_positions.of[bits & 255], sizeof positions);
    positions += first;
    __builtin_memcpy(out, &positions, sizeof positions);
    out += __builtin_popcountll(bits & 255);
  }
  return out;
}

/// Appends `values(first)`, a vector, wherever a bit from `first` on is set.
template <class Arch, class F>
RABBET_HOST_DEVICE RowId* append_compressed(std::uint64_t bits, RowId* out, F values) {
#pragma GCC unroll 4
  for (RowId first = 0; first < 64; first += 16, bits >>= 16) {
    const auto kept = xsimd::batch_bool<RowId, Arch>::from_mask(bits & 0xFFFF);
    xsimd::compress(values(first), kept).store_unaligned(out);
    out += __builtin_popcountll(bits & 0xFFFF);
  }
  return out;
}

template <class Arch>
RABBET_HOST_DEVICE RowId* append_positions(std::uint64_t bits, RowId base, RowId* out) {
  if constexpr (compresses<Arch>) {
    const auto positions = xsimd::make_iota_batch_constant<RowId, Arch>().as_batch() + base;
    return append_compressed<Arch>(bits, out, [&](RowId first) { return positions + first; });
  } else {
    return append_from_table(bits, base, out);
  }
}

/// Calls `use(first, bits)` for every 64 values, with a bit for each one that equals `value` (or,
/// unless `equal`, that differs).
template <class Arch, class T, class F>
RABBET_HOST_DEVICE void for_each_bit_word(const T* values, std::size_t size, T value, bool equal,
                                          F use) {
  using Batch = xsimd::batch<T, Arch>;
  const std::uint64_t flip = equal ? 0 : ~std::uint64_t{0};
  std::size_t first = 0;
  for (; first + 64 <= size; first += 64) {
    std::uint64_t bits = 0;
    for (std::size_t i = 0; i < 64; i += Batch::size) {
      const std::uint64_t lanes = (Batch::load_unaligned(values + first + i) == value).mask();
      bits |= (lanes & ~std::uint64_t{0} >> (64 - Batch::size)) << i;
    }
    use(first, bits ^ flip);
  }
  if (first == size) return;
  std::uint64_t bits = 0;
  for (std::size_t i = first; i < size; ++i) {
    bits |= std::uint64_t{(values[i] == value) == equal} << (i - first);
  }
  use(first, bits);
}

template <class Arch, class T>
std::size_t select_equal(const T* values, std::size_t size, T value, bool equal, RowId base,
                         RowId* positions) {
  RowId* out = positions;
  for_each_bit_word<Arch>(values, size, value, equal, [&](std::size_t first, std::uint64_t bits) {
    out = append_positions<Arch>(bits, base + static_cast<RowId>(first), out);
  });
  return static_cast<std::size_t>(out - positions);
}

template <class Arch>
std::size_t select_found(const RowId* ids, std::size_t size, bool found, RowId base,
                         RowId* positions) {
  return select_equal<Arch>(ids, size, no_row, !found, base, positions);
}

template <class Arch>
void keep_found(const RowId* ids, std::size_t size, RowId* positions, RowId* kept) {
  using Ids = xsimd::batch<RowId, Arch>;
  std::size_t done = 0;
  if constexpr (compresses<Arch>) {
    done = size / 64 * 64;
    for_each_bit_word<Arch>(ids, done, no_row, false, [&](std::size_t first, std::uint64_t bits) {
      positions = append_positions<Arch>(bits, static_cast<RowId>(first), positions);
      kept = append_compressed<Arch>(bits, kept,
                                     [&](RowId i) { return Ids::load_unaligned(ids + first + i); });
    });
  }
  const std::size_t rest =
      select_found<Arch>(ids + done, size - done, true, static_cast<RowId>(done), positions);
#pragma GCC unroll 8
  for (std::size_t i = 0; i < rest; ++i) kept[i] = ids[positions[i]];
}

template <class Arch>
std::size_t select_mask(const std::uint8_t* mask, std::size_t size, bool wanted, RowId base,
                        RowId* positions) {
  return select_equal<Arch, std::uint8_t>(mask, size, 0, !wanted, base, positions);
}

template <class Arch>
std::size_t select_bits(const std::uint64_t* bits, std::size_t words, RowId base,
                        RowId* positions) {
  RowId* out = positions;
  for (std::size_t i = 0; i < words; ++i, base += 64)
    out = append_positions<Arch>(bits[i], base, out);
  return static_cast<std::size_t>(out - positions);
}

template <class Arch>
void mask_to_bits(const std::uint8_t* mask, std::size_t size, bool wanted, std::uint64_t* bits) {
  for_each_bit_word<Arch, std::uint8_t>(
      mask, size, 0, !wanted,
      [&](std::size_t first, std::uint64_t word) { bits[first / 64] = word; });
}

inline std::size_t count_bits(const std::uint64_t* bits, std::size_t words) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < words; ++i) count += __builtin_popcountll(bits[i]);
  return count;
}

inline std::size_t count_found(const RowId* ids, std::size_t size) {
  RowId count = 0;
  for (std::size_t i = 0; i < size; ++i) count += ids[i] != no_row ? 1 : 0;
  return count;
}

// Writes only what is not yet marked, so that threads share the lines of hot keys unharmed.
template <class Arch>
std::size_t mark(const RowId* rows, std::size_t size, bool counted, std::uint8_t* marks) {
  constexpr std::size_t group = 256;
  std::size_t total = 0;
  for (std::size_t first = 0; first < size; first += group, rows += group) {
    const std::size_t length = size - first < group ? size - first : group;
    RowId fresh[group + position_slack];
    std::uint8_t seen[group];
    for (std::size_t i = 0; i < length; ++i) fresh[i] = rows[i] == no_row ? 0 : rows[i];
#pragma GCC unroll 8
    for (std::size_t i = 0; i < length; ++i)
      seen[i] = __atomic_load_n(marks + fresh[i], __ATOMIC_RELAXED);
    for (std::size_t i = 0; i < length; ++i) seen[i] |= rows[i] == no_row ? 1 : 0;
    for (std::size_t i = 1; i < length; ++i) seen[i] |= rows[i] == rows[i - 1] ? 1 : 0;
    const std::size_t count = select_mask<Arch>(seen, length, false, 0, fresh);
    for (std::size_t i = 0; i < count; ++i) fresh[i] = rows[fresh[i]];
    for (std::size_t i = 0; i < count; ++i) __builtin_prefetch(marks + fresh[i], 1);
    for (std::size_t i = 0; i < count; ++i) {
      if (!counted) {
        __atomic_store_n(marks + fresh[i], 1, __ATOMIC_RELAXED);
      } else if (__atomic_load_n(marks + fresh[i], __ATOMIC_RELAXED) == 0) {  // It may come twice.
        total += __atomic_exchange_n(marks + fresh[i], 1, __ATOMIC_RELAXED) ^ 1U;
      }
    }
  }
  return total;
}

inline void found_to_mask(const RowId* __restrict ids, std::size_t size,
                          std::uint8_t* __restrict mask) {
  for (std::size_t i = 0; i < size; ++i) mask[i] = ids[i] != no_row ? 1 : 0;
}

inline void reject(const std::uint8_t* __restrict rejected, std::size_t size,
                   RowId* __restrict ids) {
  for (std::size_t i = 0; i < size; ++i) ids[i] |= rejected[i] != 0 ? no_row : 0;
}

}  // namespace
}  // namespace rabbet::cpu
