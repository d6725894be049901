#pragma once

// How large the GPU's tables are. The planner prices what the builders allocate.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace rabbet {

/// Of a bucket's number. A slot has as many bits for its row, so rows decide this and not keys.
/// A sparser table seldom needs its stash, and is free up to 16 MiB, which the cache holds.
constexpr int device_bucket_bits(std::uint64_t rows) {
  const int least = static_cast<int>(std::bit_width(rows));
  return std::max(least, std::min(least + 2, 20));
}

/// The 16-byte slots of a table that is all stash, for keys that repeat so often that it is the
/// smaller one. 0 if they do not.
constexpr std::uint64_t device_compact_slots(std::uint64_t rows, std::uint64_t keys) {
  const std::uint64_t slots = std::max<std::uint64_t>(4 * keys, 256);
  return keys > 0 && 2 * slots <= rows ? slots : 0;
}

constexpr std::size_t device_bloom_words(std::size_t keys) { return keys / 6 + 1; }

}  // namespace rabbet
