// What the planner picks without hints, and what the plan says. Nothing here depends on time.

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "rabbet/rabbet.hpp"

namespace rabbet {
namespace {

WorkloadData on_cpu(const Workload& workload) {
  WorkloadData data = generate(workload);
  data.options.hints.backend = Backend::cpu;
  return data;
}

Plan plan_of(const Workload& workload) {
  const WorkloadData data = on_cpu(workload);
  return explain(data.left, data.right, data.options);
}

TEST(Planner, ASemiJoinBuildsOnItsSmallSideWhicheverThatIs) {
  WorkloadData data = on_cpu({.how = JoinKind::semi,
                              .left_rows = 1'000'000,
                              .right_rows = 10'000'000,
                              .hit_rate = 0.5,
                              .payload_columns = 0});
  data.options.resources.threads = 4;
  const Plan small_outer = join(data.left, data.right, data.options).profile();
  EXPECT_EQ(small_outer.build, Side::left) << small_outer;
  EXPECT_FALSE(small_outer.distinct_prepass) << small_outer;
  EXPECT_LT(small_outer.peak_bytes, 50'000'000U) << small_outer;
  EXPECT_EQ(small_outer.rows, static_cast<std::uint64_t>(std::ranges::count(data.matches, 1U)));

  const Plan large_outer = join(data.right, data.left, data.options).profile();
  EXPECT_EQ(large_outer.build, Side::right) << large_outer;
  EXPECT_LT(large_outer.peak_bytes, 50'000'000U) << large_outer;
  EXPECT_EQ(large_outer.rows, data.right.rows() - data.unmatched_right);
}

TEST(Planner, PricesEveryFormOfASemiJoin) {
  const Plan plan = plan_of({.how = JoinKind::semi, .left_rows = 50'000, .right_rows = 200'000});
  std::set<std::pair<Side, bool>> forms;
  for (const Candidate& candidate : plan.candidates) {
    forms.emplace(candidate.build, candidate.distinct_prepass);
    EXPECT_GT(candidate.predicted_seconds, 0);
    EXPECT_GT(candidate.predicted_bytes, 0U);
  }
  EXPECT_EQ(forms.size(), 4U) << "either side, with and without the prepass";
  EXPECT_TRUE(std::ranges::is_sorted(plan.candidates, {}, &Candidate::predicted_seconds));
  EXPECT_EQ(plan.predicted_seconds, plan.candidates.front().predicted_seconds);
}

TEST(Planner, AnInnerJoinBuildsOnAFarSmallerSide) {
  const WorkloadData data = on_cpu({.left_rows = 1'000'000, .right_rows = 10'000});
  EXPECT_EQ(explain(data.left, data.right, data.options).build, Side::right);
  EXPECT_EQ(explain(data.right, data.left, data.options).build, Side::left);
}

TEST(Planner, DenseKeysGetADirectTableAndSparseOnesAHashTable) {
  for (const JoinKind how : {JoinKind::inner, JoinKind::semi}) {
    Workload workload = {.how = how, .left_rows = 400'000, .right_rows = 100'000};
    EXPECT_EQ(plan_of(workload).strategy, Strategy::hash);
    workload.density = 0.8;
    EXPECT_EQ(plan_of(workload).strategy, Strategy::direct);
  }
}

// The suite takes its paths from the candidates, so any that went missing would go untested.
TEST(Planner, OffersBothTablesOnBothSidesOfEveryKind) {
  using enum JoinKind;
  for (const std::size_t rows : {10, 100'000}) {
    for (const JoinKind how : {inner, left, right, full, semi, anti, not_in, mark}) {
      const Plan plan = plan_of({.how = how, .left_rows = rows, .right_rows = rows, .density = 1});
      std::set<std::pair<Strategy, Side>> offered;
      for (const Candidate& candidate : plan.candidates) {
        offered.emplace(candidate.strategy, candidate.build);
      }
      for (const Strategy strategy : {Strategy::hash, Strategy::direct}) {
        EXPECT_TRUE(offered.contains({strategy, Side::left})) << plan;
        EXPECT_TRUE(offered.contains({strategy, Side::right})) << plan;
      }
    }
  }
}

TEST(Planner, EachHintNarrowsTheCandidates) {
  WorkloadData data =
      on_cpu({.how = JoinKind::semi, .left_rows = 20'000, .right_rows = 20'000, .density = 1});
  data.options.hints = {
      .build = Side::left, .exclude = {Strategy::direct}, .distinct_prepass = true};
  const Plan plan = explain(data.left, data.right, data.options);
  ASSERT_FALSE(plan.candidates.empty());
  for (const Candidate& candidate : plan.candidates) {
    EXPECT_EQ(candidate.build, Side::left);
    EXPECT_NE(candidate.strategy, Strategy::direct);
    EXPECT_TRUE(candidate.distinct_prepass);
  }
}

TEST(Planner, DistinctStreamsSortedInput) {
  Workload workload = {.left_rows = 0, .right_rows = 200'000, .duplicates = 3};
  const RunOptions cpu = {.hints = {.backend = Backend::cpu}};
  EXPECT_EQ(distinct(generate(workload).right, {"key_0"}, cpu).profile().strategy, Strategy::hash);
  workload.order = RowOrder::sorted;
  EXPECT_EQ(distinct(generate(workload).right, {"key_0"}, cpu).profile().strategy, Strategy::merge);
}

TEST(Plan, ExplainForetellsTheRunAndTheRunAddsItsFigures) {
  WorkloadData data = on_cpu({.left_rows = 123'456, .right_rows = 20'000});
  const Plan planned = explain(data.left, data.right, data.options);
  EXPECT_FALSE(planned.executed);
  EXPECT_FALSE(planned.reason.empty());

  std::vector<Plan> reported;
  data.options.resources.on_plan = [&](const Plan& plan) { reported.push_back(plan); };
  data.options.resources.budget = std::make_shared<MemoryBudget>();
  const Plan ran = join(data.left, data.right, data.options).profile();
  ASSERT_EQ(reported.size(), 1U);
  EXPECT_EQ(to_string(reported[0]), to_string(ran));
  EXPECT_TRUE(ran.executed);
  EXPECT_EQ(ran.strategy, planned.strategy);
  EXPECT_EQ(ran.build, planned.build);
  EXPECT_EQ(ran.rows, 123'456U);
  EXPECT_LE(ran.planning_seconds, ran.seconds);
  EXPECT_GE(ran.peak_bytes, 20'000 * sizeof(std::int64_t));
  EXPECT_GE(data.options.resources.budget->peak(), ran.peak_bytes);
  EXPECT_EQ(data.options.resources.budget->used(), 0U);
  for (const char* word : {"Build", "Probe", "123,456"})
    EXPECT_NE(to_string(ran).find(word), std::string::npos) << ran;
}

}  // namespace
}  // namespace rabbet
