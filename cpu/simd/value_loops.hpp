#pragma once

// Loops over one block of a column's values. The compiler vectorises them.

#include <cstddef>
#include <cstdint>

#include "cpu/simd/select_loops.hpp"
#include "cpu/simd/table.hpp"

namespace rabbet::cpu {
namespace {

inline void read_int32(const void* __restrict values, std::size_t size, Word* __restrict out) {
  for (std::size_t i = 0; i < size; ++i) out[i] = load<std::int32_t>(values, i);
}

template <class Real>
void read_reals(const void* __restrict values, std::size_t size, Word* __restrict out) {
  for (std::size_t i = 0; i < size; ++i) out[i] = real_word(load<Real>(values, i));
}

inline void read_int128(const void* __restrict values, std::size_t size, Word* __restrict out) {
  for (std::size_t i = 0; i < size; ++i) {
    Word words[2];
    wide_words(static_cast<const char*>(values) + 16 * i, 2, words);
    out[i] = words[0];
    out[block_rows + i] = words[1];
  }
}

inline void restore_reals(Word* words, std::size_t size) {
  for (std::size_t i = 0; i < size; ++i) words[i] = __builtin_bit_cast(Word, word_real(words[i]));
}

/// Words are most often the column itself. Calls `use(i)` for each, asking meanwhile for those of
/// the next block, which would otherwise wait while other loops go over this one.
template <class F>
RABBET_HOST_DEVICE void for_each_streamed(const Word* words, std::size_t size, F use) {
  constexpr std::size_t step = 128;
  std::size_t i = 0;
  for (; i + step <= size; i += step) {
    for (std::size_t j = 0; j < step; j += 8) __builtin_prefetch(words + block_rows + i + j);
    for (std::size_t j = 0; j < step; ++j) use(i + j);
  }
  for (; i < size; ++i) use(i);
}

/// Calls `use(term)`, where `term(i)` gives a word, or zero for NULL.
template <class F>
RABBET_HOST_DEVICE auto with_terms(const Word* words, const std::uint8_t* status, F use) {
  if (status == nullptr) return use([=](std::size_t i) { return words[i]; });
  return use([=](std::size_t i) { return words[i] & (Word{status[i]} - 1); });
}

// The high halves cannot overflow, and the sum that wraps then tells what the low ones add.
inline Int128 sum_words(const Word* words, const std::uint8_t* status, std::size_t size) {
  return with_terms(words, status, [=](auto term) {
    std::uint64_t wrapped = 0, highs = 0;
    for_each_streamed(words, size, [&](std::size_t i) {
      const auto raised = static_cast<std::uint64_t>(term(i) ^ least_word);
      wrapped += raised;
      highs += raised >> 32;
    });
    return (Int128{highs} << 32) + (wrapped - (highs << 32)) - (Int128{size} << 63);
  });
}

// The order of additions is the same for every instruction set, and so is their rounding.
inline double sum_reals(const Word* bits, const std::uint8_t* status, std::size_t size) {
  constexpr std::size_t chains = 16;
  alignas(64) Word kept[block_rows];
  if (status != nullptr) {
    for (std::size_t i = 0; i < size; ++i) kept[i] = bits[i] & (Word{status[i]} - 1);
    bits = kept;
  }
  double sums[chains] = {}, total = 0;
  std::size_t i = 0;
  for (; i + chains <= size; i += chains) {
    for (std::size_t c = 0; c < chains; c += 8) __builtin_prefetch(bits + block_rows + i + c);
    for (std::size_t c = 0; c < chains; ++c) sums[c] += load<double>(bits, i + c);
  }
  for (; i < size; ++i) total += load<double>(bits, i);
  for (const double sum : sums) total += sum;
  return total;
}

inline std::size_t count_nulls(const std::uint8_t* status, std::size_t size) {
  std::uint16_t count = 0;
  for (std::size_t i = 0; i < size; ++i) count += status[i];
  return count;
}

template <class Arch>
std::size_t select_word(const Word* words, std::size_t size, Word wanted, RowId* positions) {
  return select_equal<Arch>(words, size, wanted, true, 0, positions);
}

inline void mark_within(const Word* __restrict words, const std::uint8_t* __restrict status,
                        std::size_t size, Word low, std::uint64_t span,
                        std::uint8_t* __restrict marks) {
  const auto within = [=](std::size_t i) -> std::uint8_t {
    return static_cast<std::uint64_t>(words[i]) - static_cast<std::uint64_t>(low) <= span ? 1 : 0;
  };
  if (status == nullptr) {
    for_each_streamed(words, size, [&](std::size_t i) { marks[i] |= within(i); });
  } else {
    for (std::size_t i = 0; i < size; ++i) marks[i] |= within(i) & ~status[i];
  }
}

template <class Arch>
constexpr ValueLoops value_loops() {
  return {read_int32, read_reals<float>, read_reals<double>, read_int128,       restore_reals,
          sum_words,  sum_reals,         count_nulls,        select_word<Arch>, mark_within};
}

}  // namespace
}  // namespace rabbet::cpu
