// What the planner picks for a GPU with an H100's cache. It needs no device.

#include <gtest/gtest.h>

#include "planner/backend.hpp"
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

TEST(GpuPlanner, NeedsNoPartitionsForManyRowsOfFewKeys) {
  JoinShape shape = all_hits(100 * million, 100 * million);
  shape.kind = JoinKind::semi;
  shape.sides.right.distinct = 10'000;
  const Plan plan = planner::plan_join(shape, {.build = Side::right}, card);
  EXPECT_EQ(plan.strategy, Strategy::hash);
  EXPECT_FALSE(plan.distinct_prepass);
}

TEST(GpuPlanner, TakesEveryStrategyThatTheCpuDoes) {
  JoinShape shape = all_hits(million, million);
  for (const Side side : both_sides) shape.sides[side].sorted = true;
  shape.sides.right.index = IndexStatistics{Strategy::hash, 1e6, 1e7};
  for (const Strategy strategy : {Strategy::merge, Strategy::index, Strategy::index_hash})
    EXPECT_EQ(planner::plan_join(shape, {.strategy = strategy}, card).strategy, strategy);
}

TEST(GpuPlanner, FiltersOnlyWhenHitsAreRare) {
  EXPECT_GT(planner::bloom_gain(card, 0x1p28, 1e7, 1e8, 0.01), 0);
  EXPECT_LT(planner::bloom_gain(card, 0x1p28, 1e7, 1e8, 1), 0);
}

constexpr Machine host{Backend::cpu, 16, std::size_t{1} << 20, std::size_t{32} << 20};

/// For the row numbers of 8-byte keys, beside `payload_bytes` of each left row that cross twice.
bool takes_gpu(std::uint64_t build_rows, std::uint64_t probe_rows, double payload_bytes = 0) {
  const JoinShape shape = all_hits(build_rows, probe_rows);
  const auto rows = static_cast<double>(probe_rows);
  const planner::Traffic traffic{8 * static_cast<double>(build_rows) + rows * (8 + payload_bytes),
                                 rows * (8 + payload_bytes), host.threads};
  const auto gpu = planner::gpu_candidate(shape, {}, card, traffic);
  return gpu && planner::gpu_wins(*gpu, planner::plan_join(shape, {}, host));
}

TEST(GpuPlanner, TakesHostDataOnlyWhereTheJoinOutweighsTheTransfer) {
  EXPECT_FALSE(takes_gpu(1000, 10'000));
  EXPECT_FALSE(takes_gpu(1000, 100 * million));
  EXPECT_TRUE(takes_gpu(100 * million, 100 * million));
  EXPECT_FALSE(takes_gpu(100 * million, 100 * million, 200));
}

TEST(GpuPlanner, FewThreadsSlowATransferAndManyMeetTheBus) {
  const auto seconds = [](std::size_t threads) {
    return planner::transfer_seconds({1e9, 1e9, threads});
  };
  EXPECT_GT(seconds(1), 1.9 * seconds(2));
  EXPECT_EQ(seconds(16), seconds(64));
}

TEST(GpuPlanner, CannotSearchAnIndexOnTheHost) {
  JoinShape shape = all_hits(million, million);
  shape.sides.right.index = IndexStatistics{Strategy::hash, 1e6, 1e7};
  EXPECT_FALSE(planner::gpu_candidate(shape, {.strategy = Strategy::index}, card, {}));
}

}  // namespace
}  // namespace rabbet
