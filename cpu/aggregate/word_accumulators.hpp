#pragma once

// The accumulators that most aggregates come down to. Each reads one word for a row.

#include "cpu/aggregate/accumulator.hpp"
#include "cpu/simd/table.hpp"

namespace rabbet::cpu {

/// A sum that throws `NeedsWideStates` rather than overflow.
struct WordSum {
  Word value;

  static WordSum none() { return {0}; }
  void merge(const WordSum& other) {
    Word sum = 0;
    if (__builtin_add_overflow(value, other.value, &sum)) [[unlikely]]
      throw NeedsWideStates();
    value = sum;
  }
};

/// Keeps a `Tally` of the values that are not NULL.
AccumulatorPtr count_values(const SimdTable& simd);
/// Keeps a `WordSum`.
AccumulatorPtr add_words(const SimdTable& simd);
/// Keeps a `RealSum` of words that hold the bits of doubles.
AccumulatorPtr add_reals(const SimdTable& simd);
/// Keeps a `LeastWord`, of inverted words for the `greatest`.
AccumulatorPtr keep_extreme(const SimdTable& simd, bool greatest, bool large_groups);

}  // namespace rabbet::cpu
