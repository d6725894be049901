// Under any limit, distinct, aggregates and set operations give the rows and the order that they
// give in memory, where they are tested against their references.

#include <gtest/gtest.h>

#include <algorithm>

#include "rabbet/rabbet.hpp"
#include "tests/cpp/support/errors.hpp"
#include "tests/cpp/support/random_keys.hpp"
#include "tests/cpp/support/streams.hpp"

namespace rabbet::test {
namespace {

using enum AggregateFunction;

class SpilledGrouping : public testing::Test {
 protected:
  /// `levels` is the least that the smallest limit must reach.
  void expect_alike(int levels, const std::function<Table(const RunOptions&)>& whole,
                    const std::function<BatchStream(const RunOptions&, std::size_t)>& streamed) {
    const Table expected = whole({});
    const auto rows = rows_of(expected);
    for (const std::size_t limit : {64 * mebibyte, 400 * kibibyte, 64 * kibibyte}) {
      SCOPED_TRACE(limit);
      const RunOptions options{
          .resources = {.memory_limit = limit, .on_plan = [&](const Plan& plan) { last = plan; }}};
      for (const Table& result : {whole(options), drain(streamed(options, 333), 333)}) {
        EXPECT_EQ(names_of(result), names_of(expected));
        EXPECT_TRUE(rows_of(result) == rows) << result.rows() << " rows for " << rows.size();
      }
      EXPECT_LE(last.peak_bytes, limit);
      EXPECT_EQ(last.rows, rows.size());
    }
    EXPECT_GE(partition_levels(last), levels);
  }

  void expect_aggregate(int levels, const Table& table, const std::vector<std::string>& by,
                        const std::vector<Aggregate>& aggregates) {
    expect_alike(
        levels, [&](auto& options) { return aggregate(table, by, aggregates, options); },
        [&](auto& options, auto rows) {
          return aggregate_batches(in_batches(table, 200), by, aggregates, options, rows);
        });
  }

  Column column(const char* format, const Draws& draws) {
    return make_chunks(format, draw(draws, random), random);
  }

  Random random{static_cast<std::uint64_t>(GTEST_FLAG_GET(random_seed)) + 9};
  Plan last;
};

TEST_F(SpilledGrouping, DistinctKeepsTheFirstRowOfEachKey) {
  for (const std::size_t keys : {3, 5000}) {
    const Table table = with_row_numbers(
        key_table({column("s/u", {8000, keys, prefix_text, 0.05}), column("i", {8000, 2, dense})}),
        "row");
    const std::vector<std::string> on = {"k0", "k1"};
    expect_alike(
        keys == 3 ? 0 : 2, [&](auto& options) { return distinct(table, on, options); },
        [&](auto& options, auto rows) {
          return distinct_batches(in_batches(table, 50), on, options, rows);
        });
    EXPECT_EQ(last.spilled_bytes > 0, keys > 3);
  }
}

// Narrow rows take far less to hold than to group, and no hash parts those of one key.
TEST_F(SpilledGrouping, OneKeyMayHaveMoreRowsThanCanBeGroupedAtOnce) {
  const RunOptions options{.resources = {.memory_limit = 48 * kibibyte}};
  for (const std::size_t others : {0, 3000}) {
    for (std::size_t nulls = 500; nulls <= 1000; nulls += 100) {
      Values keys = spell(others + nulls, [&](std::size_t row) {
        return row < others ? Value(row * 7919 % 30'011) : null;
      });
      std::ranges::shuffle(keys, random);
      const Table table = key_table({make_array("s", keys)});
      const Result result = distinct(table, {}, options);
      EXPECT_TRUE(rows_of(result) == rows_of(distinct(table))) << nulls;
      EXPECT_LE(partition_levels(result.profile()), 8) << nulls;
    }
  }
}

TEST_F(SpilledGrouping, EveryFunction) {
  const Table table =
      key_table({column("l", {6000, 3000, sparse, 0.2}), column("i", {6000, 900, dense, 0.1}),
                 column("u", {6000, 50, any_text, 0.3})});
  expect_aggregate(2, table, {"k0"},
                   {{"n", count},
                    {"known", count, "k2"},
                    {"sum", sum, "k1"},
                    {"avg", avg, "k1"},
                    {"min", min, "k2"},
                    {"max", max, "k1"}});
  expect_aggregate(2, table, {"k0"},
                   {{"a", count_distinct, "k1"}, {"b", count_distinct, "k2"}, {"n", count}});
}

TEST_F(SpilledGrouping, OneGroupWithManyDistinctValues) {
  const Table table =
      key_table({column("l", {9000, 2, sparse}), column("l", {9000, 7000, sparse, 0.1})});
  expect_aggregate(1, table, {"k0"}, {{"values", count_distinct, "k1"}, {"max", max, "k1"}});
  expect_aggregate(1, table, {}, {{"values", count_distinct, "k1"}, {"n", count}});
  expect_aggregate(0, table, {}, {{"n", count}});
  expect_aggregate(0, table.slice(0, 0), {}, {{"n", count}, {"max", max, "k1"}});
  expect_aggregate(0, table.slice(0, 0), {"k0"}, {{"n", count}});
}

TEST_F(SpilledGrouping, OnlyTheWholeSumMustFit) {
  const auto terms = [](std::size_t row) {
    return row < 3000 ? INT64_MAX : row < 6000 ? -INT64_MAX : 1;
  };
  const Table table =
      key_table({numbers(9000, [](auto row) { return row % 3000; }), numbers(9000, terms)});
  expect_aggregate(1, table, {"k0"}, {{"sum", sum, "k1"}});
  const Table twice = key_table({int64s({1, 1}), int64s({INT64_MAX, 1})});
  EXPECT_TRUE(throws<OverflowError>(
      [&] {
        aggregate_batches(twice, {"k0"}, {{"sum", sum, "k1"}}).next();
      },
      {"'k1'"}));
}

TEST_F(SpilledGrouping, SetOperations) {
  const Table a =
      key_table({column("i", {5000, 1500, dense, 0.4}), column("u", {5000, 2, short_text})});
  const Table b =
      key_table({column("l", {4000, 1500, dense, 0.1, 700}), column("vu", {4000, 2, short_text})});
  for (const auto operation :
       {SetOperation::unite, SetOperation::intersect, SetOperation::difference}) {
    for (const bool all : {false, true}) {
      SCOPED_TRACE(std::string(to_string(operation)) + (all ? " all" : ""));
      expect_alike(
          operation == SetOperation::unite && all ? 0 : 1,
          [&](auto& options) { return set_operation(operation, a, b, all, options); },
          [&](auto& options, auto rows) {
            return set_operation_batches(operation, in_batches(a, 300), b, all, options, rows);
          });
    }
  }
}

}  // namespace
}  // namespace rabbet::test
