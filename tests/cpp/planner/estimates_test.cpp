// How near the planner's estimates come, on data that misleads a simpler sample.

#include <gtest/gtest.h>

#include "rabbet/rabbet.hpp"

namespace rabbet {
namespace {

/// The estimate as a multiple of the truth.
double accuracy(const Plan& ran) {
  return static_cast<double>(ran.steps.at(0).estimated_rows.value()) /
         static_cast<double>(ran.rows);
}

testing::AssertionResult within(double factor, const Plan& ran) {
  if (accuracy(ran) < factor && accuracy(ran) > 1 / factor) return testing::AssertionSuccess();
  return testing::AssertionFailure() << ran;
}

TEST(Estimates, DistinctKeysUnderSkewAndInAnyOrder) {
  for (const double skew : {0.0, 1.0, 1.3}) {
    const Table keys = generate({.left_rows = 400'000, .right_rows = 100'000, .skew = skew}).left;
    EXPECT_TRUE(within(2.5, distinct(keys, {"key_0"}).profile())) << "skew " << skew;
  }
  for (const RowOrder order : {RowOrder::shuffled, RowOrder::sorted, RowOrder::clustered}) {
    const Table keys =
        generate({.left_rows = 0, .right_rows = 400'000, .duplicates = 5, .order = order}).right;
    EXPECT_TRUE(within(1.5, distinct(keys, {"key_0"}).profile())) << to_string(order);
  }
}

// Counts of distinct keys alone would put both of these out by a factor of ten or more.
TEST(Estimates, TheSamplesMeetingGivesTheHitRate) {
  const Workload shapes[] = {
      {.left_rows = 300'000, .right_rows = 500, .hit_rate = 0.3},
      {.left_rows = 200'000, .right_rows = 200'000, .hit_rate = 0.1, .duplicates = 20}};
  for (const Workload& workload : shapes) {
    const WorkloadData data = generate(workload);
    EXPECT_TRUE(within(2, join(data.left, data.right, data.options).profile()));
  }
}

// Whether the unique side's sample has the commonest keys is luck, which differs with the seed.
TEST(Estimates, ASkewedSideMeetsAUniqueOne) {
  Workload workload{.left_rows = 100'000, .right_rows = 20'000, .skew = 1.2, .payload_columns = 0};
  int near = 0;
  for (workload.seed = 1; workload.seed <= 16; ++workload.seed) {
    const WorkloadData data = generate(workload);
    const Plan plan = join(data.left, data.right, data.options).profile();
    near += within(2, plan) ? 1 : 0;
    EXPECT_NEAR(accuracy(join(data.right, data.left, data.options).profile()), accuracy(plan),
                0.01);
  }
  EXPECT_GE(near, 12);
}

// Both samples take the same rows, and so meet far more often than chance would have it.
TEST(Estimates, ASelfJoinIsNotTakenForAnExplosion) {
  const WorkloadData data = generate({.left_rows = 0, .right_rows = 200'000});
  EXPECT_TRUE(within(1.2, join(data.right, data.right, data.options).profile()));
}

}  // namespace
}  // namespace rabbet
