// Joins that search an index or merge.

#include <algorithm>

#include "rabbet/index.hpp"
#include "rabbet/workload.hpp"
#include "tests/cpp/support/errors.hpp"
#include "tests/cpp/support/every_path.hpp"
#include "tests/cpp/support/key_shapes.hpp"
#include "tests/cpp/support/random_keys.hpp"

namespace rabbet::test {
namespace {

using enum JoinKind;

constexpr IndexKind index_kinds[] = {IndexKind::hash, IndexKind::sorted};
constexpr JoinKind unmerged_kinds[] = {left, semi, mark};

/// Leaves only the strategies that this file is about, and fails if none applies.
JoinOptions new_paths(JoinOptions options = {}) {
  options.hints.exclude = {Strategy::hash, Strategy::direct, Strategy::partitioned};
  return options;
}

class CpuPaths : public EveryPath {};
INSTANTIATE_TEST_SUITE_P(, CpuPaths, testing::Values(backends().front()),
                         testing::PrintToStringParamName());

bool offers(const Plan& plan, Strategy strategy) {
  return std::ranges::count(plan.candidates, strategy, &Candidate::strategy) > 0;
}

TEST_P(CpuPaths, IndexesOfEveryKeyShape) {
  for (const KeyShape& shape : key_shapes()) {
    SCOPED_TRACE(describe(shape));
    const auto side = [&](bool other, std::size_t rows) {
      const double null_share = random() % 2 == 0 ? 0 : 0.1;
      return shaped_table(shape, other, draw_rows(shape, other, rows, null_share, random),
                          shape.size(), random);
    };
    for (const IndexKind kind : index_kinds) {
      const JoinOptions options = new_paths({.nulls_equal = random() % 2 == 0});
      expect_joins(side(true, 280), Index(side(false, 30), {}, {kind}), options, unmerged_kinds);
      expect_joins(Index(side(false, 280), {}, {kind}), side(true, 30), options, unmerged_kinds);
    }
  }
}

TEST_P(CpuPaths, IndexesWithEveryKindAndCondition) {
  const auto table = [&](std::size_t rows) {
    const auto column = [&](std::size_t keys) {
      return make_chunks("l", draw({rows, keys, dense, 0.05}, random), random);
    };
    return with_column(key_table({column(12), column(8)}), "v", column(3));
  };
  const std::vector<Condition> conditions[] = {
      {}, {{"v", Comparison::lt, "v"}}, {{"v", Comparison::eq, "v"}}};
  for (const IndexKind kind : index_kinds) {
    for (const auto& where : conditions) {
      for (const bool nulls_equal : {false, true}) {
        const JoinOptions options =
            new_paths({.on = {"k0", "k1"}, .where = where, .nulls_equal = nulls_equal});
        expect_joins(Index(table(260), {"k1", "k0"}, {kind}),
                     Index(table(50), {"k0", "k1"}, {kind}), options);
      }
    }
  }
}

TEST_P(CpuPaths, OuterJoinsWithManyPairsForEachRow) {
  constexpr JoinKind kinds[] = {left, right, full};
  for (const IndexKind kind : index_kinds) {
    for (const bool nulls_equal : {false, true}) {
      const auto side = [&](std::size_t first) {
        return Index(int64s(draw({120, 12, sparse, 0.1, first}, random)), {}, {kind});
      };
      expect_joins(side(0), side(3), new_paths({.nulls_equal = nulls_equal}), kinds);
    }
  }
}

TEST_P(CpuPaths, EmptyIndexesAndEmptyDrivers) {
  for (const IndexKind kind : index_kinds) {
    expect_joins(Index(int64s({}), {}, {kind}), Index(int64s({1, null, 1}), {}, {kind}));
    expect_joins(Index(int64s({2, null}), {}, {kind}), Index(int64s({}), {}, {kind}));
  }
}

// Few pairs are sorted, many are marked, and too many are given up on.
TEST_P(CpuPaths, SemiJoinsDrivenFromASmallSubquery) {
  constexpr JoinKind kinds[] = {semi};
  const Index outer(int64s(draw({20'000, 5000}, random)), {}, {IndexKind::sorted});
  for (const std::size_t rows : {30, 2000})
    expect_joins(outer, int64s(draw({rows, 6000}, random)), new_paths(), kinds);
  expect_joins(Index(int64s(draw({2000, 4}, random))), int64s(draw({100, 3}, random)), new_paths(),
               kinds);
}

TEST_P(CpuPaths, AnIndexOnOtherKeysIsAPlainTable) {
  const auto table = [&] {
    return key_table(
        {int64s(draw({200, 20, dense, 0.1}, random)), int64s(draw({200, 20, dense}, random))});
  };
  const Index index(table(), {"k0", "k1"});
  const Table other = table();
  for (const JoinOptions& options : {JoinOptions{.on = {"k1"}}, JoinOptions{.left_on = {"k0", "k1"},
                                                                .right_on = {"k0", "k0"}}}) {
    EXPECT_FALSE(offers(explain(other, index, options), Strategy::index));
    expect_joins(other, index, options, unmerged_kinds);
  }
  EXPECT_TRUE(throws<ValueError>(
      [&] { join(other, index, {.on = {"k1"}, .hints = {.strategy = Strategy::index}}); },
      {"Index on the join's keys"}));
  expect_joins(other, index, new_paths({.on = {"k1"}, .where = {{"k0", Comparison::eq, "k0"}}}));
}

TEST_P(CpuPaths, MergesEveryKeyShapeInEveryDirection) {
  for (const KeyShape& shape : key_shapes()) {
    SCOPED_TRACE(describe(shape));
    for (const double null_share : {0.0, 0.1, 0.1}) {
      const auto side = [&](bool other, std::size_t count) {
        auto rows = draw_rows(shape, other, count, null_share, random);
        const std::uint64_t flips = null_share == 0 ? 0 : random();
        std::ranges::sort(rows, [&](const Values& a, const Values& b) {
          for (std::size_t c = 0; c < a.size(); ++c) {
            const bool flip = (flips >> (2 * c + (a[c].is_null() || b[c].is_null())) & 1) != 0;
            if (a[c] != b[c]) return (a[c] < b[c]) != flip;
          }
          return false;
        });
        return shaped_table(shape, other, rows, shape.size(), random);
      };
      expect_joins(side(false, 250), side(true, 60), new_paths({.nulls_equal = random() % 2 == 0}),
                   unmerged_kinds);
    }
  }
}

TEST_P(CpuPaths, MergesEveryKindAtEveryRatio) {
  const auto side = [&](std::size_t rows, bool unique) {
    Values keys = sorted(draw({rows, 4000}, random));
    if (unique) keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
    return with_column(key_table({int64s(keys)}), "v", int64s(draw({keys.size(), 3}, random)));
  };
  for (const std::size_t rows : {0, 7, 9, 300, 2500})
    expect_joins(side(2500, rows % 2 == 0), side(rows, true), new_paths());
  expect_joins(side(1500, false), side(2000, false),
               new_paths({.where = {{"v", Comparison::ne, "v"}}}));
}

TEST(Merge, OneRowOutOfPlaceIsFoundOut) {
  std::vector<std::int64_t> keys(100'000);
  for (std::size_t row = 0; row < keys.size(); ++row)
    keys[row] = static_cast<std::int64_t>(row) << 30;
  EXPECT_EQ(explain(keys, keys, {}).strategy, Strategy::merge);
  for (const std::size_t row : {1, 1024, 65'536, 99'999}) {
    std::vector<std::int64_t> spoilt = keys;
    std::swap(spoilt[row - 1], spoilt[row]);
    const JoinOptions forced{.hints = {.strategy = Strategy::merge}};
    EXPECT_TRUE(throws<ValueError>([&] { join_size(spoilt, keys, forced); }, {"sorted", "left"}));
    EXPECT_TRUE(throws<ValueError>([&] { join_size(keys, spoilt, forced); }, {"sorted", "right"}));
    EXPECT_EQ(join_size(keys, spoilt), keys.size());
    EXPECT_EQ(join_size(spoilt, keys), keys.size());
  }
}

TEST(IndexJoin, ASmallSideDrivesAndNothingGrowsWithTheLargeOne) {
  const WorkloadData data = generate({.left_rows = 1000, .right_rows = 1'000'000, .hit_rate = 0.5});
  for (const IndexKind kind : index_kinds) {
    const Index large(data.right, {"key_0"}, {kind});
    for (const JoinKind how : {semi, inner}) {
      const Plan plan =
          join(large, data.left, {.on = {"key_0"}, .how = how, .order = Order::left}).profile();
      EXPECT_EQ(plan.strategy, Strategy::index) << plan;
      EXPECT_EQ(plan.build, Side::left) << plan;
      EXPECT_LT(plan.peak_bytes, 100'000U) << plan;
    }
  }
}

TEST(IndexJoin, WithNoKeysNamedAnIndexStandsForItsKeys) {
  const Index index(Table::of({{"v", int64s({7, 8})}, {"id", int64s({1, 2})}}), {"id"});
  EXPECT_EQ(values_of(isin(int64s({2, 7}), index)), (Values{1, 0}));
  EXPECT_TRUE(offers(explain(int64s({2}), index, {}), Strategy::index));
}

}  // namespace
}  // namespace rabbet::test
