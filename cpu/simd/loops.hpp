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

#include "cpu/simd/direct_loops.hpp"
#include "cpu/simd/hash_loops.hpp"
#include "cpu/simd/partition_loops.hpp"
#include "cpu/simd/search_loops.hpp"
#include "cpu/simd/select_loops.hpp"
#include "cpu/simd/table.hpp"
#include "cpu/simd/value_loops.hpp"

namespace rabbet::cpu {
namespace {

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
  const auto reject = [&](std::size_t i, bool fits) {
    rejected[i] |= fits ? 0 : 1;
    any |= fits ? 0 : 1;
  };
  if (status != nullptr) {
    for (std::size_t i = 0; i < size; ++i) reject(i, field.pack(words[i], status[i], codes[i]));
    return any != 0;
  }
  // Narrowing the answers to bytes takes most of the time, and most blocks have no need of it.
  std::uint64_t misfits = 0;
  for_each_streamed(words, size, [&](std::size_t i) {
    misfits |= field.pack(words[i], exact, codes[i]) ? 0 : 1;
  });
  for (std::size_t i = 0; misfits != 0 && i < size; ++i) {
    std::uint64_t unused = 0;
    reject(i, field.pack(words[i], exact, unused));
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
      .find_in_array = find_in_array<Arch>,
      .find_in_bitmap = find_in_bitmap<Arch>,
      .add_to_bitmap = add_to_bitmap<Arch>,
      .range = range,
      .pack = pack,
      .reject = reject,
      .count_bits = count_bits,
      .count_found = count_found,
      .found_to_mask = found_to_mask,
      .select_found = select_found<Arch>,
      .keep_found = keep_found<Arch>,
      .select_mask = select_mask<Arch>,
      .select_bits = select_bits<Arch>,
      .mark = mark<Arch>,
      .mask_to_bits = mask_to_bits<Arch>,
      .residues = residues,
      .extend_hashes = extend_hashes,
      .scale_hashes = scale_hashes,
  };
}

}  // namespace
}  // namespace rabbet::cpu
