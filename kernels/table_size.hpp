#pragma once

// How large the CPU's tables are, and which form they take. The planner prices what the builders
// do.

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "kernels/bucket.hpp"

namespace rabbet {

/// A sparse table seldom needs a second bucket, and a dense one stays in a nearer cache. So a table
/// is sparse while that is free, and dense once it is large.
constexpr std::size_t hash_table_bytes(std::size_t keys, int code_words) {
  const std::size_t slots = code_words == 1 ? Bucket<1>::slots : Bucket<2>::slots;
  const auto at_load = [&](std::size_t percent) {
    return (keys * 100 / (slots * percent) + 2) * 64;
  };
  return std::max({at_load(code_words == 1 ? 68 : 60), std::min(at_load(45), std::size_t{6} << 20),
                   std::min(at_load(30), std::size_t{512} << 10)});
}

/// Where at most one in so many rows repeats a key, only those keys' rows are grouped.
inline constexpr std::size_t rows_per_rare_repeat = 6;

/// Runs of equal keys must be this long on average to be grouped by their first rows alone.
inline constexpr std::size_t least_run_rows = 6;

/// From the share of rows that have the key of the row before.
constexpr bool has_long_runs(double repeat_share) {
  return (1 - repeat_share) * least_run_rows < 1;
}

constexpr std::size_t bitmap_bytes(std::uint64_t span) { return ((span + 1) / 32 + 1) * 4; }

}  // namespace rabbet
