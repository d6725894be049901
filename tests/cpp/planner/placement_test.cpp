#include "rabbet/placement.hpp"

#include <gmock/gmock.h>

#include "rabbet/error.hpp"

namespace rabbet::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;
using enum JoinKind;
using enum Placement;

const Distribution scattered{Spread::scattered, 8};

Distribution hashed(const std::string& key, std::size_t partitions = 8, std::uint64_t seed = 0) {
  return {Spread::hashed, partitions, {{key}}, seed};
}

/// Rows of 16 bytes, half of them the key.
DistributedInput input(double rows, const Distribution& distribution = scattered) {
  const TypePtr& type = type_of<std::int64_t>();
  return {{{{"k", type}, {"v", type}}}, distribution, InputStatistics{rows, 16 * rows, 8 * rows}};
}

PlacementPlan place(const DistributedInput& left, const DistributedInput& right, JoinKind how,
                    std::optional<Placement> placement = {}) {
  return place_join(left, right, {.on = {"k"}, .how = how}, {placement, 4});
}

TEST(Placement, CountsTheBytesThatChangeWorker) {
  EXPECT_DOUBLE_EQ(place(input(1e6), input(1e3), left, shuffle).bytes_moved(), 16'016'000 * 0.75);
  EXPECT_DOUBLE_EQ(place(input(1e6), input(1e3), left).bytes_moved(), 16'000 * 3.75);
  EXPECT_DOUBLE_EQ(place(input(1e6), input(1e3, {}), left).bytes_moved(), 16'000 * 3);
  EXPECT_DOUBLE_EQ(place(input(1e6), input(1e9, {Spread::replicated}), left).bytes_moved(), 0);
  EXPECT_DOUBLE_EQ(place(input(1e6, hashed("k")), input(1e6), full).bytes_moved(), 12'000'000);
}

TEST(Placement, BroadcastsUpToOneWorkersShareOfTheOtherSide) {
  EXPECT_EQ(place(input(4e6), input(0.99e6), left).placement, broadcast);
  EXPECT_EQ(place(input(4e6), input(1.01e6), left).placement, shuffle);
  EXPECT_THAT(place(input(4e9), input(1e8), left).reason, HasSubstr("broadcast limit"));
}

TEST(Placement, NeverBroadcastsAKeptSide) {
  for (const JoinKind how : {left, semi, anti, not_in, mark}) {
    for (const Distribution& small : {scattered, Distribution{Spread::replicated}}) {
      EXPECT_EQ(place(input(1, small), input(1e6), how).placement, shuffle);
      EXPECT_EQ(place(input(1, small), input(1e6), how, broadcast).routes[0].movement, local);
    }
  }
  EXPECT_EQ(place(input(1e6), input(1), right, broadcast).routes[1].movement, local);
  EXPECT_EQ(place(input(1), input(1e6), inner).routes[0].movement, broadcast);
  EXPECT_THAT([] { place(input(1e6), input(1), full, broadcast); },
              ThrowsMessage<ValueError>(HasSubstr("unmatched rows of both")));
}

TEST(Placement, IsLocalOnlyForInputsHashedAlike) {
  const DistributedInput by_key = input(1e6, hashed("k"));
  EXPECT_EQ(place(by_key, by_key, full).placement, local);
  EXPECT_EQ(place(by_key, by_key, full).result, hashed("k"));
  EXPECT_TRUE(place(by_key, by_key, not_in).shares_nulls);
  for (const Distribution& other : {hashed("v"), hashed("k", 9), hashed("k", 8, 1), scattered}) {
    EXPECT_THROW(place(by_key, input(1e6, other), inner, local), ValueError);
    EXPECT_EQ(place(by_key, input(1e6, other), inner).placement, shuffle);
  }
}

TEST(Placement, AShuffleFollowsTheSideThatIsHashed) {
  const PlacementPlan plan = place(input(1e6), input(1e6, hashed("k", 5, 7)), inner);
  EXPECT_EQ(plan.routes[1].movement, local);
  EXPECT_EQ(plan.result, hashed("k", 5, 7));
}

TEST(Placement, PrepassesOnlyWhereTheyCutTheBytes) {
  DistributedInput repeating = input(8e8);
  repeating.statistics->sample_rows = 1e8;
  repeating.statistics->sample_keys = 2e7;
  const Route route = place(input(1e9), repeating, anti).routes[1];
  EXPECT_TRUE(route.distinct);
  EXPECT_NEAR(route.bytes, 16 * 8 * 2e7 * 0.75, 1);
  EXPECT_FALSE(place(input(1e9), input(8e8), anti).routes[1].distinct);
  EXPECT_FALSE(place(input(1e9), repeating, left).routes[1].distinct);
  EXPECT_TRUE(place(input(1e3), input(1e6), left).routes[1].filtered);
  EXPECT_FALSE(place(input(1e3), input(1e6), full).routes[1].filtered);
  const JoinOptions unique{.on = {"k"}, .how = left, .validate = Cardinality::many_to_one};
  EXPECT_FALSE(place_join(input(1e3), input(1e6), unique).routes[1].filtered);
}

TEST(Placement, IsRightWithoutStatistics) {
  DistributedInput unknown = input(0);
  unknown.statistics.reset();
  EXPECT_EQ(place(unknown, input(1), inner).placement, shuffle);
  EXPECT_TRUE(place(unknown, input(1), inner).wants_statistics);
  EXPECT_FALSE(place(unknown, unknown, left, broadcast).wants_statistics);
}

TEST(Placement, GroupsInPlaceIfHashedOnSomeOfTheKeys) {
  EXPECT_EQ(place_grouping(input(9, hashed("k")), {"v", "k"}).result, hashed("k"));
  EXPECT_EQ(place_grouping(input(9, hashed("k")), {"v"}).result, hashed("v"));
  EXPECT_EQ(place_grouping(input(9, hashed("k")), {}).result, Distribution{});
  EXPECT_THROW(place_grouping(input(9), {"k"}, {local}), ValueError);
}

TEST(Placement, RefusesWhatCannotBe) {
  EXPECT_THROW(place(input(1, {Spread::single, 2}), input(1), inner), ValueError);
  EXPECT_THROW(place(input(1, {Spread::hashed, 2}), input(1), inner), ValueError);
  EXPECT_THROW(place_join(input(1), input(1), {.on = {"k"}}, {.workers = 0}), ValueError);
  EXPECT_THROW(place_join(input(1), input(1), {.on = {"x"}}), KeyError);
}

}  // namespace
}  // namespace rabbet::test
