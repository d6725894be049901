#pragma once

// The inner loops, written once and compiled by one small file for each instruction set. All is in
// an anonymous namespace or always inlined, so the linker cannot hand one set's code to another.
// Loops with no xsimd in them are left to the compiler, which does as well on these.

#ifndef __clang__  // GCC 12 reports the deliberately undefined vectors in its own headers.
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wuninitialized"
#endif

#include <cstddef>
#include <cstdint>
#include <xsimd/xsimd.hpp>

#include "cpu/simd/hash_loops.hpp"
#include "cpu/simd/partition_loops.hpp"
#include "cpu/simd/search_loops.hpp"
#include "cpu/simd/select_loops.hpp"
#include "cpu/simd/table.hpp"
#include "cpu/simd/value_loops.hpp"

namespace rabbet::cpu {
namespace {

/// Calls `use(i, code)` for each code of one word.
template <class F>
RABBET_HOST_DEVICE void for_each_code(const Codes& codes, F use) {
  const std::uint64_t* words = codes.words[0];
  std::size_t i = 0;
  for (; i + 8 <= codes.size; i += 8) {
    prefetch_later_codes(codes, i);
#pragma GCC unroll 8
    for (std::size_t j = 0; j < 8; ++j) use(i + j, words[i + j]);
  }
  for (; i < codes.size; ++i) use(i, words[i]);
}

/// The same for a direct table. Where it is large, and the
/// codes lie too far apart for the processor to guess the next, their entries are prefetched.
template <class F>
RABBET_HOST_DEVICE void for_each_code(const Codes& codes, const void* table, CodeRange range,
                                      int entry_bits, F use) {
  constexpr std::size_t stretch = 32;
  const std::uint64_t* words = codes.words[0];
  const std::uint64_t near = stretch * 512 / entry_bits;
  std::size_t done = 0;
  if (codes.size > lookahead && range.size > far_bytes * 8 / entry_bits &&
      words[stretch] - words[0] + near > 2 * near) {
    const auto prefetch = [&](std::uint64_t code) {
      __builtin_prefetch(static_cast<const char*>(table) + range.position(code) * entry_bits / 8);
    };
    for (std::size_t i = 0; i < lookahead; ++i) prefetch(words[i]);
    done = codes.size - lookahead;
    for_each_code({{words + lookahead}, done}, [&](std::size_t i, std::uint64_t later) {
      prefetch(later);
      use(i, words[i]);
    });
  }
  for_each_code({{words + done}, codes.size - done},
                [&](std::size_t i, std::uint64_t code) { use(done + i, code); });
}

inline void find_in_array(ArrayView table, Codes codes, RowId* __restrict ids) {
  for_each_code(codes, table.ids, table.range, 32,
                [&](std::size_t i, std::uint64_t code) { ids[i] = table.find(code); });
}

inline void find_in_bitmap(BitmapView table, Codes codes, RowId* __restrict ids) {
  for_each_code(codes, table.words, table.range, 1, [&](std::size_t i, std::uint64_t code) {
    ids[i] = RowId{table.contains(code)} - 1;
  });
}

inline void add_to_bitmap(BitmapView table, Codes codes) {
  for_each_code(codes, table.words, table.range, 1, [&](std::size_t, std::uint64_t code) {
    const std::uint64_t at = code - table.range.min;
    table.words[at / 32] |= std::uint32_t{1} << (at % 32);
  });
}

inline WordRange range(const Word* words, const std::uint8_t* status, std::size_t size) {
  WordRange range;
  if (status == nullptr) {
    for (std::size_t i = 0; i < size; ++i) range.add({words[i], words[i]});
    return range;
  }
  for (std::size_t i = 0; i < size; ++i) {
    const Word kept = -Word{status[i] == exact};
    range.add(
        {(words[i] & kept) | (greatest_word & ~kept), (words[i] & kept) | (least_word & ~kept)});
  }
  return range;
}

inline bool pack(PackedField field, const Word* __restrict words,
                 const std::uint8_t* __restrict status, std::size_t size,
                 std::uint64_t* __restrict codes, std::uint8_t* __restrict rejected) {
  std::uint8_t any = 0;
  const auto run = [&](auto status_of) {
    for (std::size_t i = 0; i < size; ++i) {
      const std::uint8_t failed = field.pack(words[i], status_of(i), codes[i]) ? 0 : 1;
      rejected[i] |= failed;
      any |= failed;
    }
  };
  if (status == nullptr) {
    run([](std::size_t) { return exact; });
  } else {
    run([&](std::size_t i) { return status[i]; });
  }
  return any != 0;
}

template <class Arch>
constexpr SimdTable make_table() {
  return {
      .narrow = HashKernels<Arch, 1>::loops(),
      .wide = HashKernels<Arch, 2>::loops(),
      .search = SearchKernels<Arch>::loops(),
      .values = value_loops<Arch>(),
      .find_in_array = find_in_array,
      .find_in_bitmap = find_in_bitmap,
      .add_to_bitmap = add_to_bitmap,
      .range = range,
      .pack = pack,
      .reject = reject,
      .count_bits = count_bits,
      .count_found = count_found,
      .found_to_mask = found_to_mask,
      .select_found = select_found<Arch>,
      .select_mask = select_mask<Arch>,
      .select_bits = select_bits,
      .mark = mark,
      .mask_to_bits = mask_to_bits<Arch>,
      .residues = residues,
      .extend_hashes = extend_hashes,
      .scale_hashes = scale_hashes,
  };
}

}  // namespace
}  // namespace rabbet::cpu
