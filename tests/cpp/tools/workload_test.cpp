#include "rabbet/workload.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "tests/cpp/support/errors.hpp"
#include "tests/cpp/support/reference.hpp"

namespace rabbet::test {
namespace {

Values keys_of(const Table& table) { return values_of(table.column("key_0")); }

std::size_t most_copies(const Values& values) {
  std::map<Value, std::size_t> copies;
  std::size_t most = 0;
  for (const Value& value : values) most = std::max(most, ++copies[value]);
  return most;
}

void expect_true_answer(const Workload& workload) {
  const WorkloadData data = generate(workload);
  ASSERT_EQ(data.left.rows(), workload.left_rows);
  ASSERT_EQ(data.right.rows(), workload.right_rows);
  std::vector<RowId> matches(workload.left_rows);
  std::size_t unmatched_right = 0;
  const ReferenceJoin reference(data.left, data.right, data.options);
  for (const auto& [left, right] : reference.rows(JoinKind::right)) {
    if (left == no_row) {
      ++unmatched_right;
    } else {
      ++matches[left];
    }
  }
  EXPECT_TRUE(std::ranges::equal(data.matches, matches));
  EXPECT_EQ(data.unmatched_right, unmatched_right);
}

TEST(Workload, KnowsItsOwnAnswer) {
  for (NamedWorkload entry : workloads()) {
    SCOPED_TRACE(entry.name);
    EXPECT_EQ(find_workload(entry.name).left_rows, entry.workload.left_rows);
    entry.workload.left_rows = entry.workload.right_rows = 1000;
    expect_true_answer(entry.workload);
  }
  for (const KeyType key_type : {KeyType::int32, KeyType::int64, KeyType::text}) {
    for (const double density : {0.0, 1e-30, 0.3, 0.7, 1.0}) {
      for (const std::size_t columns : {1, 3}) {
        expect_true_answer({.left_rows = 200,
                            .right_rows = 128,
                            .key_type = key_type,
                            .key_columns = columns,
                            .text_length = 0,
                            .density = density,
                            .key_shift = columns == 1 ? 24U : 0U,
                            .hit_rate = 0.5,
                            .skew = 1,
                            .hot_share = 0.1,
                            .null_share = 0.05});
      }
    }
  }
  expect_true_answer({.left_rows = 0, .right_rows = 5, .hot_share = 1});
  expect_true_answer({.left_rows = 5, .right_rows = 0});
}

TEST(Workload, HasTheShapeAskedFor) {
  const WorkloadData data = generate(
      {.left_rows = 10'000, .right_rows = 4000, .density = 0.25, .hit_rate = 0.3, .duplicates = 4});
  const Values right = keys_of(data.right);
  EXPECT_EQ(std::set(right.begin(), right.end()).size(), 1000U);
  EXPECT_NEAR(std::ranges::max(right).real() - std::ranges::min(right).real(), 4000, 8);
  EXPECT_NEAR(std::ranges::count(data.matches, 4U), 3000, 200);
  EXPECT_LT(most_copies(keys_of(data.left)), 20U);

  const WorkloadData skewed =
      generate({.left_rows = 10'000, .right_rows = 4000, .skew = 1.2, .hot_share = 0.5});
  EXPECT_GT(most_copies(keys_of(skewed.left)), 1000U);
  EXPECT_EQ(std::ranges::count(skewed.matches, 2000U), 1);

  const Values nullable =
      keys_of(generate({.left_rows = 10'000, .right_rows = 1, .null_share = 0.2}).left);
  EXPECT_NEAR(std::ranges::count(nullable, null), 2000, 200);
}

TEST(Workload, SortedMeansSortedByValue) {
  for (const KeyType key_type : {KeyType::int32, KeyType::int64, KeyType::text}) {
    for (const std::size_t columns : {1, 2}) {
      const WorkloadData data = generate({.left_rows = 500,
                                          .right_rows = 500,
                                          .key_type = key_type,
                                          .key_columns = columns,
                                          .key_shift = 3,
                                          .hit_rate = 0.5,
                                          .order = RowOrder::sorted});
      EXPECT_TRUE(std::ranges::is_sorted(rows_of(data.left, data.options.on)));
      EXPECT_TRUE(std::ranges::is_sorted(rows_of(data.right, data.options.on)));
    }
  }
}

TEST(Workload, DependsOnItsSeedAlone) {
  const auto keys = [](std::uint64_t seed) {
    return keys_of(generate({.left_rows = 100, .right_rows = 100, .seed = seed}).left);
  };
  EXPECT_EQ(keys(1), keys(1));
  EXPECT_NE(keys(1), keys(2));
}

TEST(Workload, RefusesWhatItCannotMake) {
  EXPECT_TRUE(throws<ValueError>([] { generate({.hit_rate = std::nan("")}); }, {"hit_rate"}));
  EXPECT_TRUE(throws<ValueError>([] { generate({.key_columns = 0}); }, {"key_columns"}));
  EXPECT_TRUE(throws<ValueError>([] { generate({.key_shift = 50}); }, {"14 bits"}));
  EXPECT_TRUE(throws<KeyError>([] { find_workload("zip"); }, {"'zip'", "'zipf'"}));
}

}  // namespace
}  // namespace rabbet::test
