// Point, prefix and range look-ups, against a scan of the sorted rows.

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <thread>

#include "rabbet/index.hpp"
#include "rabbet/system.hpp"
#include "tests/cpp/support/errors.hpp"
#include "tests/cpp/support/expected_join.hpp"
#include "tests/cpp/support/key_shapes.hpp"
#include "tests/cpp/support/random_keys.hpp"

namespace rabbet::test {
namespace {

using Rows = std::vector<Values>;
const IndexOptions sorted_kind{.kind = IndexKind::sorted};

std::weak_ordering compare(const Values& row, const Values& bound, std::size_t columns) {
  for (std::size_t c = 0; c < columns; ++c) {
    if (const auto order = row[c] <=> bound[c]; order != 0) return order;
  }
  return std::weak_ordering::equivalent;
}

bool has_null(const Values& row, std::size_t columns) {
  return std::ranges::any_of(std::span(row).first(columns), &Value::is_null);
}

/// Each query's rows, in key order.
RowPairs scan(const Rows& rows, std::size_t queries,
              const std::function<bool(std::size_t, const Values&)>& wanted) {
  std::vector<RowId> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](RowId a, RowId b) { return rows[a] < rows[b]; });
  RowPairs pairs;
  for (RowId query = 0; query < queries; ++query) {
    for (const RowId row : order) {
      if (wanted(query, rows[row])) pairs.emplace_back(query, row);
    }
  }
  return pairs;
}

void expect_found(const std::function<JoinIndices(Simd)>& search, const RowPairs& expected) {
  for (const Simd simd : instruction_sets()) {
    const JoinIndices found = search(simd);
    EXPECT_TRUE(same_pairs(found.left, found.right, expected, Order::left)) << to_string(simd);
  }
}

void for_each_index(
    const std::function<void(const KeyShape&, const Rows&, const Table&, Random&)>& check) {
  Random random(1);
  for (const KeyShape& shape : key_shapes()) {
    for (const auto& [count, null_share] : {std::pair{0, 0.0}, {8, 0.0}, {150, 0.0}, {150, 0.1}}) {
      SCOPED_TRACE(describe(shape) + ", " + std::to_string(count) +
                   (null_share > 0 ? " with NULLs" : ""));
      Rows rows = draw_rows(shape, false, count, null_share, random);
      if (random() % 4 == 0) std::ranges::sort(rows);
      check(shape, rows, shaped_table(shape, false, rows, shape.size(), random), random);
      if (testing::Test::HasFailure()) return;
    }
  }
}

TEST(IndexSearch, FindsWholeKeysAndLeadingColumns) {
  for_each_index([](const KeyShape& shape, const Rows& rows, const Table& table, Random& random) {
    const Rows keys = draw_rows(shape, true, 50, 0.1, random);
    for (std::size_t columns = 1; columns <= shape.size(); ++columns) {
      const Table asked = shaped_table(shape, true, keys, columns, random);
      for (const bool nulls_equal : {false, true}) {
        const RowPairs expected = scan(rows, keys.size(), [&](std::size_t i, const Values& row) {
          return compare(row, keys[i], columns) == 0 && (nulls_equal || !has_null(row, columns));
        });
        for (const IndexKind kind : {IndexKind::hash, IndexKind::sorted}) {
          if (kind == IndexKind::hash && columns < shape.size()) continue;
          const Index index(table, {}, {.kind = kind});
          expect_found(
              [&](Simd simd) {
                return index.lookup_indices(asked, {nulls_equal, {.simd = simd}});
              },
              expected);
        }
      }
    }
  });
}

TEST(IndexSearch, FindsRangesWithAnyEnds) {
  for_each_index([](const KeyShape& shape, const Rows& rows, const Table& table, Random& random) {
    const Index index(table, {}, sorted_kind);
    for (int round = 0; round < 6; ++round) {
      const std::size_t low_columns = random() % (shape.size() + 1);
      const std::size_t high_columns = random() % (shape.size() + 1);
      const std::size_t count = low_columns + high_columns == 0 ? 1 : 25;
      const Rows lows = draw_rows(shape, true, count, 0.05, random);
      const Rows highs = draw_rows(shape, true, count, 0.05, random);
      RangeOptions options{random() % 2 == 0, random() % 2 == 0};
      const RowPairs expected = scan(rows, count, [&](std::size_t i, const Values& row) {
        const auto low = compare(row, lows[i], low_columns);
        const auto high = compare(row, highs[i], high_columns);
        return !row[0].is_null() && !has_null(lows[i], low_columns) &&
               !has_null(highs[i], high_columns) &&
               (low > 0 || (low == 0 && (options.include_low || low_columns == 0))) &&
               (high < 0 || (high == 0 && (options.include_high || high_columns == 0)));
      });
      const auto bound = [&](const Rows& keys, std::size_t columns) {
        return columns == 0
                   ? std::nullopt
                   : std::optional<Input>(shaped_table(shape, true, keys, columns, random));
      };
      const auto low = bound(lows, low_columns);
      const auto high = bound(highs, high_columns);
      expect_found(
          [&](Simd simd) {
            options.hints.simd = simd;
            return index.range_indices(low, high, options);
          },
          expected);
    }
  });
}

TEST(IndexSearch, FindsEveryKeyAndGapOfTreesOfEveryHeight) {
  for (const std::int64_t rows : {1, 7, 8, 9, 63, 64, 65, 511, 512, 513, 4095, 4096, 40'000}) {
    std::vector<std::int64_t> keys(rows), asked(2 * rows + 1);
    for (std::int64_t row = 0; row < rows; ++row) keys[row] = 2 * (rows - row) - 1;
    std::iota(asked.begin(), asked.end(), 0);
    RowPairs expected;
    for (std::int64_t row = rows; row-- > 0;) expected.emplace_back(keys[row], row);
    const Index index(keys, {}, sorted_kind);
    expect_found([&](Simd simd) { return index.lookup_indices(asked, {.hints = {.simd = simd}}); },
                 expected);
  }
}

// Large enough for ties that are split on several threads, and for buckets that are split again.
TEST(IndexSearch, SortsSkewedCompositeKeys) {
  constexpr std::size_t rows = 200'000;
  Random random(2);
  std::vector<std::int64_t> first(rows), second(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    first[row] = row % 2 == 0 ? 5 : static_cast<std::int64_t>(random() % 30'000);
    second[row] = static_cast<std::int64_t>(random() >> (row % 100 == 0 ? 0 : 50));
  }
  std::vector<RowId> expected(rows);
  std::iota(expected.begin(), expected.end(), 0);
  std::ranges::stable_sort(expected, [a = first.data(), b = second.data()](RowId x, RowId y) {
    return a[x] != a[y] ? a[x] < a[y] : b[x] < b[y];
  });
  const Index index(key_table({first, second}), {}, sorted_kind);
  EXPECT_TRUE(same_rows(index.range_indices({}, {}).right, expected));
}

TEST(IndexSearch, BoundsInAnotherUnitCompareExactly) {
  const Index index(make_array("tss:", {1, 2, 3, 4}), {}, sorted_kind);
  const Table rows = index.range(make_array("tsm:", {1001}), make_array("tsm:", {3999}));
  EXPECT_EQ(values_of(rows.column(0)), (Values{2, 3}));
}

Table people() {
  return Table::of({{"town", make_array("u", {"Ely", "Ayr", "Ely", null})},
                    {"age", int64s({30, 40, 20, 50})},
                    {"name", make_array("s/u", {"Ada", "Bo", "Cy", "Di"})}});
}

TEST(IndexSearch, ReturnsWholeRowsAndPairsColumnsByName) {
  const Index index(people(), {"town", "age"}, sorted_kind);
  EXPECT_EQ(values_of(index.lookup(make_array("u", {"Ely"})).column("name")),
            (Values{"Cy", "Ada"}));
  const std::size_t reversed[] = {2, 1, 0};
  EXPECT_EQ(values_of(index.lookup(people().select(reversed)).column("name")),
            (Values{"Ada", "Bo", "Cy"}));
  EXPECT_EQ(names_of(index.lookup(make_array("u", {}))), names_of(people()));
  const Index renamed = index.with_column(2, int64s({1, 2, 3, 4}));
  EXPECT_EQ(values_of(renamed.range({}, {}).column("name")), (Values{2, 3, 1}));
}

TEST(IndexSearch, IsUnaffectedByLaterWritesToOwnedMemory) {
  for (const IndexKind kind : {IndexKind::hash, IndexKind::sorted}) {
    const auto memory =
        std::make_shared<std::vector<std::int64_t>>(std::vector<std::int64_t>{1, 2, 3});
    const Index index(Buffer<std::int64_t>(memory->data(), 3, memory), {}, {.kind = kind});
    std::ranges::fill(*memory, 9);
    EXPECT_EQ(values_of(index.lookup(int64s({2, 9})).column(0)), Values{2});
  }
}

TEST(IndexSearch, ServesManyThreadsAtOnce) {
  std::vector<std::int64_t> keys(50'000);
  std::iota(keys.rbegin(), keys.rend(), 0);
  std::vector<RowId> rows(keys.size());
  std::iota(rows.begin(), rows.end(), 0);
  for (const IndexKind kind : {IndexKind::hash, IndexKind::sorted}) {
    const Index index(keys, {}, {.kind = kind});
    std::vector<std::jthread> threads;
    for (const Strategy strategy : {Strategy::index, Strategy::index_hash}) {
      threads.emplace_back([&] { EXPECT_TRUE(same_rows(index.lookup_indices(keys).right, rows)); });
      threads.emplace_back([&, strategy] {
        EXPECT_TRUE(
            same_rows(join_indices(keys, index, {.hints = {.strategy = strategy}}).right, rows));
      });
    }
  }
}

TEST(IndexSearch, NamesWhatIsWrong) {
  const Index hashed(people(), {"town", "age"});
  const Index ordered(people(), {"town", "age"}, sorted_kind);
  const Array towns = make_array("u", {"Ely"});
  const std::size_t age[] = {1};
  EXPECT_TRUE(throws<KeyError>([] { Index(people(), {"city"}); }, {"'city'"}));
  EXPECT_TRUE(throws<ValueError>([] { Index(people(), {"age", "age"}); }, {"'age'"}));
  EXPECT_TRUE(throws<ValueError>([] { Index(Table{}); }, {"at least one"}));
  EXPECT_TRUE(throws<ValueError>([&] { hashed.lookup(towns); }, {"2 key columns", "sorted"}));
  EXPECT_TRUE(throws<ValueError>([&] { hashed.range(towns, towns); }, {"sorted"}));
  EXPECT_TRUE(throws<TypeError>([&] { ordered.lookup(int64s({1})); }, {"'town'"}));
  EXPECT_TRUE(throws<KeyError>([&] { ordered.lookup(people().select(age)); }, {"'town'"}));
  EXPECT_TRUE(throws<ValueError>([&] { ordered.range(towns, people()); }, {"1 low", "4 high"}));
  EXPECT_TRUE(throws<ValueError>([&] { ordered.with_column(1, int64s({1, 2, 3, 4})); }, {"key"}));
  EXPECT_TRUE(throws<ValueError>([&] { ordered.with_column(2, towns); }, {"4"}));
}

}  // namespace
}  // namespace rabbet::test
