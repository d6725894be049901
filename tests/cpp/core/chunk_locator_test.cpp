#include "core/chunk_locator.hpp"

#include <gtest/gtest.h>

#include <random>
#include <vector>

namespace rabbet {
namespace {

/// Checks both ends and the middle of each chunk.
void expect_locates(const std::vector<std::size_t>& lengths) {
  std::vector<Array> chunks;
  for (const std::size_t length : lengths) chunks.push_back({.length = length});
  const ChunkLocator locator(chunks);
  std::size_t start = 0;
  for (std::size_t chunk = 0; chunk < lengths.size(); start += lengths[chunk++]) {
    ASSERT_EQ(locator.start(chunk), start);
    if (lengths[chunk] == 0) continue;
    for (const std::size_t row : {std::size_t{0}, lengths[chunk] / 2, lengths[chunk] - 1}) {
      const auto place = locator.locate(start + row);
      ASSERT_EQ(place.chunk, chunk) << "row " << start + row;
      ASSERT_EQ(place.row, row);
    }
  }
  EXPECT_EQ(locator.rows(), start);
}

TEST(ChunkLocator, SkipsEmptyChunks) {
  expect_locates({});
  expect_locates({0, 0});
  expect_locates({0, 0, 3, 0, 0, 1, 0});
}

TEST(ChunkLocator, FindsTinyChunksBetweenHugeOnes) {
  expect_locates({1, 1, 1, 4'000'000'000, 1, 0, 2, 1, 3'000'000'000, 1});
}

TEST(ChunkLocator, FindsRowsInRandomChunkings) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 300; ++round) {
    std::vector<std::size_t> lengths(1 + random() % 60);
    for (auto& length : lengths) length = random() % (std::size_t{1} << random() % 18);
    expect_locates(lengths);
  }
}

}  // namespace
}  // namespace rabbet
