#pragma once

// How every table is searched: addresses by vectors, then one access for each row. See loops.hpp
// for how these loops are compiled.

#include <cstddef>
#include <cstdint>
#include <xsimd/xsimd.hpp>

#include "cpu/prefetch.hpp"
#include "cpu/simd/table.hpp"

namespace rabbet::cpu {
namespace {

RABBET_HOST_DEVICE std::uint64_t address_of(const void* memory) {
  return reinterpret_cast<std::uint64_t>(memory);
}

template <class T>
RABBET_HOST_DEVICE T& at_address(std::uint64_t address) {
  return *reinterpret_cast<T*>(address);
}

/// Left to itself, the compiler would put such words together in vectors, a lane at a time.
template <class T>
RABBET_HOST_DEVICE void copy_word(T word, T& to) {
  asm("" : "+r"(word));
  to = word;
}

/// Calls `use(i, word)` for every vector of codes, where `word(w)` loads their word `w`. The last
/// vector is padded with zeros.
template <class Batch, class F>
RABBET_HOST_DEVICE void for_each_vector(const Codes& codes, F use) {
  std::size_t i = 0;
  for (; i + Batch::size <= codes.size; i += Batch::size) {
    use(i, [&](int w) {
      // Codes are most often the column itself, whose later rows are then worth asking for.
      __builtin_prefetch(codes.words[w] + i + 384);
      return Batch::load_unaligned(codes.words[w] + i);
    });
  }
  if (i == codes.size) return;
  use(i, [&](int w) {
    std::uint64_t rest[Batch::size] = {};
    for (std::size_t j = i; j < codes.size; ++j) rest[j - i] = codes.words[w][j];
    return Batch::load_unaligned(rest);
  });
}

/// Takes `places(i, word)` of every vector of codes, and calls `use(place, i)` for each code some
/// rows later. With `distant`, places are addresses, and are prefetched meanwhile. So the column's
/// reads, the table's and the arithmetic all overlap.
template <class Batch, bool distant, class Places, class Use>
RABBET_HOST_DEVICE void pipeline(const Codes& codes, Places places, Use use) {
  constexpr std::size_t lanes = Batch::size;
  alignas(64) std::uint64_t ring[ring_rows];
  // Hides what was just stored there: a lane is far cheaper to load than to take from a vector.
  const auto slots_of = [&](std::size_t i) {
    const std::uint64_t* at = ring + i % ring_rows;
    asm("" : "+r"(at));
    return at;
  };
  std::size_t done = 0;
  for_each_vector<Batch>(codes, [&](std::size_t i, auto word) {
    places(i, word).store_aligned(ring + i % ring_rows);
    const std::uint64_t* early = slots_of(i);
#pragma GCC unroll 8
    for (std::size_t j = 0; j < (distant ? lanes : 0); ++j)
      __builtin_prefetch(&at_address<char>(early[j]));
    if (i < (distant ? lookahead : 32)) return;
    const std::uint64_t* due = slots_of(done);
#pragma GCC unroll 8
    for (std::size_t j = 0; j < lanes; ++j) use(due[j], done + j);
    done += lanes;
  });
  for (; done < codes.size; ++done) use(ring[done % ring_rows], done);
}

}  // namespace
}  // namespace rabbet::cpu
