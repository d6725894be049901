// What the planner picks for a GPU with an H100's cache. It needs no device.

#include <gtest/gtest.h>

#include "planner/planner.hpp"

namespace rabbet {
namespace {

constexpr Machine card{Backend::cuda, 1, 0, std::size_t{50} << 20};
constexpr std::uint64_t million = 1'000'000;

JoinShape all_hits(std::uint64_t build_rows, std::uint64_t probe_rows) {
  const auto keys = static_cast<double>(build_rows);
  return {JoinKind::inner,
          {{{.rows = probe_rows, .distinct = keys}}, {{.rows = build_rows, .distinct = keys}}}};
}

Strategy choice(const JoinShape& shape) { return planner::plan_join(shape, {}, card).strategy; }

TEST(GpuPlanner, PartitionsOnlyTablesBeyondTheCache) {
  EXPECT_EQ(choice(all_hits(million / 10, 100 * million)), Strategy::hash);
  EXPECT_EQ(choice(all_hits(million, 100 * million)), Strategy::hash);
  EXPECT_EQ(choice(all_hits(10 * million, 10 * million)), Strategy::partitioned);
  EXPECT_EQ(choice(all_hits(100 * million, 100 * million)), Strategy::partitioned);
}

TEST(GpuPlanner, AddressesDenseKeysUntilTheArrayIsFarBeyondTheCache) {
  const auto dense = [](std::uint64_t rows) {
    JoinShape shape = all_hits(rows, 100 * million);
    for (const Side side : both_sides) shape.sides[side].span = rows - 1;
    return shape;
  };
  EXPECT_EQ(choice(dense(10 * million)), Strategy::direct);
  EXPECT_EQ(choice(dense(100 * million)), Strategy::partitioned);
}

TEST(GpuPlanner, FiltersOnlyWhenHitsAreRare) {
  EXPECT_GT(planner::bloom_gain(card, 0x1p28, 1e7, 1e8, 0.01), 0);
  EXPECT_LT(planner::bloom_gain(card, 0x1p28, 1e7, 1e8, 1), 0);
}

}  // namespace
}  // namespace rabbet
