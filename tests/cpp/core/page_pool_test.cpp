#include "core/page_pool.hpp"

#include <gtest/gtest.h>

#include <cstdint>
#include <iterator>
#include <map>
#include <random>

#include "rabbet/memory.hpp"

namespace rabbet {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20;
constexpr std::size_t keep_all = MemoryBudget::unlimited;

/// Starts each test with no idle huge page. Smaller pieces may remain beside live runs.
class PagePoolTest : public testing::Test {
 protected:
  PagePoolTest() { pool.clear(); }

  PagePool& pool = PagePool::instance();
};

TEST_F(PagePoolTest, ReusesAFreedRun) {
  std::byte* first = pool.acquire(8 * mebibyte, keep_all);
  first[0] = std::byte{7};
  pool.release(first, 8 * mebibyte);
  std::byte* second = pool.acquire(8 * mebibyte, keep_all);
  EXPECT_EQ(second[0], std::byte{7}) << "a fresh page would hold zeros";
  pool.release(second, 8 * mebibyte);
}

TEST_F(PagePoolTest, MergesNeighboursWhateverOrderTheyAreFreedIn) {
  pool.release(pool.acquire(24 * mebibyte, keep_all), 24 * mebibyte);
  const std::size_t idle = pool.idle_bytes();
  std::byte* thirds[3];
  for (auto& third : thirds) third = pool.acquire(8 * mebibyte, keep_all);
  for (const int i : {0, 2, 1}) pool.release(thirds[i], 8 * mebibyte);
  std::byte* whole = pool.acquire(24 * mebibyte, keep_all);
  EXPECT_EQ(pool.idle_bytes(), idle - 24 * mebibyte);
  pool.release(whole, 24 * mebibyte);
}

TEST_F(PagePoolTest, GivesUpIdlePagesBeforeItMapsMore) {
  const std::size_t pieces = pool.idle_bytes();
  pool.release(pool.acquire(8 * mebibyte, keep_all), 8 * mebibyte);
  std::byte* larger = pool.acquire(16 * mebibyte, 0);
  EXPECT_EQ(pool.idle_bytes(), pieces);
  pool.release(larger, 16 * mebibyte);
  release_memory();
  EXPECT_EQ(pool.idle_bytes(), pieces);
}

TEST_F(PagePoolTest, KeepsABoundedAmount) {
  constexpr std::size_t untouched = 1100 * mebibyte;
  std::byte* run = pool.acquire(untouched, keep_all);
  ASSERT_NE(run, nullptr);
  pool.release(run, untouched);
  EXPECT_LE(pool.idle_bytes(), 1024 * mebibyte);
}

TEST_F(PagePoolTest, LiveRunsNeverOverlapOrLoseTheirPages) {
  std::mt19937_64 random(1);
  std::map<std::byte*, std::size_t> live;
  const auto free_one = [&] {
    const auto it = std::next(live.begin(), static_cast<long>(random() % live.size()));
    EXPECT_EQ(it->first[0], std::byte{1});
    EXPECT_EQ(it->first[it->second - 1], std::byte{2});
    pool.release(it->first, it->second);
    live.erase(it);
  };
  for (int step = 0; step < 400; ++step) {
    if (live.size() > random() % 24) free_one();
    if (step % 50 == 0) pool.clear();
    const std::size_t bytes = (1 + random() % 700) * PagePool::grain;
    std::byte* run = pool.acquire(bytes, step % 20 == 0 ? 0 : keep_all);
    ASSERT_EQ(reinterpret_cast<std::uintptr_t>(run) % PagePool::grain, 0U);
    const auto after = live.lower_bound(run);
    ASSERT_TRUE(after == live.end() || run + bytes <= after->first);
    ASSERT_TRUE(after == live.begin() || std::prev(after)->first + std::prev(after)->second <= run);
    run[0] = std::byte{1};
    run[bytes - 1] = std::byte{2};
    live.emplace(run, bytes);
  }
  while (!live.empty()) free_one();
}

}  // namespace
}  // namespace rabbet
