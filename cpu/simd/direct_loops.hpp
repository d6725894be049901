#pragma once

// Arrays and bitmaps that codes address. See loops.hpp for how these loops are compiled.

#include <cstddef>
#include <cstdint>
#include <xsimd/xsimd.hpp>

#include "cpu/simd/pipeline.hpp"

namespace rabbet::cpu {
namespace {

/// Calls `use(word, i)` with the word of a table that has each code's entry; a word has 2^`shift`
/// entries. Where the table is large, and the codes lie too far apart for the processor to guess
/// the next, those are prefetched.
template <class Arch, int shift, class F>
RABBET_HOST_DEVICE void visit_entries(const std::uint32_t* table, CodeRange range,
                                      const Codes& codes, F use) {
  using Batch = xsimd::batch<std::uint64_t, Arch>;
  const auto addresses = [&](std::size_t, auto word) {
    return (xsimd::min(word(0) - range.min, Batch(range.size)) >> shift << 2) + address_of(table);
  };
  const auto visit = [&](std::uint64_t address, std::size_t i) {
    use(at_address<std::uint32_t>(address), i);
  };
  constexpr std::size_t stretch = 32;
  constexpr std::uint64_t near = stretch * 16 << shift;
  const std::uint64_t* words = codes.words[0];
  if (codes.size > lookahead && range.size >> shift > far_bytes / 4 &&
      words[stretch] - words[0] + near > 2 * near) {
    pipeline<Batch, true>(codes, addresses, visit);
  } else {
    pipeline<Batch, false>(codes, addresses, visit);
  }
}

template <class Arch>
void find_in_array(ArrayView table, Codes codes, RowId* __restrict ids) {
  visit_entries<Arch, 0>(table.ids, table.range, codes,
                         [&](RowId id, std::size_t i) { copy_word(id, ids[i]); });
}

template <class Arch>
void find_in_bitmap(BitmapView table, Codes codes, RowId* __restrict ids) {
  constexpr std::size_t step = 2 * block_rows;
  for (std::size_t first = 0; first < codes.size; first += step, ids += step) {
    const std::uint64_t* words = codes.words[0] + first;
    const std::size_t size = codes.size - first < step ? codes.size - first : step;
    visit_entries<Arch, 5>(table.words, table.range, {{words}, size},
                           [&](std::uint32_t word, std::size_t i) { copy_word(word, ids[i]); });
    for (std::size_t i = 0; i < size; ++i) ids[i] = (ids[i] >> table.bit(words[i]) & 1) - 1;
  }
}

template <class Arch>
void add_to_bitmap(BitmapView table, Codes codes) {
  visit_entries<Arch, 5>(table.words, table.range, codes, [&](std::uint32_t& word, std::size_t i) {
    word |= std::uint32_t{1} << (codes.words[0][i] - table.range.min) % 32;
  });
}

}  // namespace
}  // namespace rabbet::cpu
