// A table's seed is random, so only here can keys be chosen for their hashes.

#include <gtest/gtest.h>

#include <array>
#include <numeric>
#include <vector>

#include "cpu/simd/dispatch.hpp"
#include "cpu/tables/code_map.hpp"

namespace rabbet::cpu {
namespace {

/// Newton's iteration, modulo 2^64.
std::uint64_t inverse(std::uint64_t odd) {
  std::uint64_t guess = odd;
  for (int i = 0; i < 5; ++i) guess *= 2 - odd * guess;
  return guess;
}

std::uint64_t unmix(std::uint64_t hash) {
  const std::uint64_t folded = hash * inverse(0xD6E8FEB86659FD93);
  return (folded ^ folded >> 32) * inverse(0x9E3779B97F4A7C15);
}

/// Two-word codes all get exactly `hash`. One word hashes one to one, so those come as near as they
/// can.
template <int Words>
std::array<std::vector<std::uint64_t>, 2> colliding_codes(std::uint64_t hash, std::size_t count) {
  std::array<std::vector<std::uint64_t>, 2> words;
  for (std::uint64_t i = 0; i < count; ++i) {
    words[0].push_back(Words == 1 ? unmix(hash ^ i) : i - 1);
    const std::uint64_t first = mix(words[0].back());
    words[1].push_back(unmix(hash) ^ first ^ first >> 32);
    const std::uint64_t got = HashView{}.hash<Words>([&](int w) { return words[w].back(); });
    EXPECT_EQ(got, Words == 1 ? hash ^ i : hash) << "`unmix` must undo `mix`";
  }
  for (auto& word : words) word.resize(block_rows);
  return words;
}

/// Inserts the first half of the codes, and looks for them all.
template <int Words>
void expect_told_apart(Simd simd, std::uint64_t hash) {
  constexpr std::size_t inserted = 40;
  const auto budget = std::make_shared<MemoryBudget>();
  const Context context{.working = budget, .results = budget, .simd = simd};
  const auto words = colliding_codes<Words>(hash, 2 * inserted);
  auto spent = words;
  std::vector<RowId> expected(2 * inserted, no_row);
  std::iota(expected.begin(), expected.begin() + inserted, 0);
  const auto map = make_hash_map<Words>(context, inserted, 0);
  map->clear(0);
  const Entries entries{{spent[0].data(), spent[1].data()}, expected.data(), inserted};
  ASSERT_EQ(map->insert(simd_table(context), entries), inserted);
  for (const bool filtered : {false, true}) {
    if (filtered) map->add_bloom_filter(context);
    std::vector<RowId> ids(block_rows);
    map->find(simd_table(context), {{words[0].data(), words[1].data()}, expected.size()},
              ids.data());
    ids.resize(expected.size());
    EXPECT_EQ(ids, expected) << to_string(simd) << ", " << Words << " words, hash " << hash;
  }
}

TEST(HashMap, TellsApartKeysWhoseHashIsAllZerosOrAllOnes) {
  for (const Simd simd : supported_simd()) {
    for (const std::uint64_t hash : {std::uint64_t{0}, ~std::uint64_t{0}}) {
      expect_told_apart<1>(simd, hash);
      expect_told_apart<2>(simd, hash);
    }
  }
}

}  // namespace
}  // namespace rabbet::cpu
