// Joins under limits that force rows to disk, against the nested-loop reference.

#include <gmock/gmock.h>

#include <algorithm>

#include "core/footprint.hpp"
#include "rabbet/rabbet.hpp"
#include "tests/cpp/support/errors.hpp"
#include "tests/cpp/support/expected_join.hpp"
#include "tests/cpp/support/layouts.hpp"
#include "tests/cpp/support/random_keys.hpp"
#include "tests/cpp/support/streams.hpp"

namespace rabbet::test {
namespace {

using enum JoinKind;

constexpr std::size_t small_limit = 48 * kibibyte;

class SpilledJoin : public testing::Test {
 protected:
  /// Runs every kind and order, whole and streamed. Keeps the least that any streamed run spilled.
  void expect_joins(const Table& left, const Table& right, JoinOptions options,
                    std::size_t limit = small_limit, std::span<const JoinKind> kinds = every_kind) {
    ExpectedJoin expected(left, right, options);
    const ReferenceJoin reference(left, right, options);
    options.resources.memory_limit = limit;
    options.resources.on_plan = [&](const Plan& plan) {
      EXPECT_LE(plan.peak_bytes, limit);
      last = plan;
    };
    for (const JoinKind how : kinds) {
      options.how = how;
      expected.set_kind(how);
      for (const Order order : {Order::any, Order::left}) {
        SCOPED_TRACE(std::string(to_string(how)) + ", order " + std::string(to_string(order)));
        options.order = order;
        options.hints.build = pick<std::optional<Side>>({std::nullopt, Side::left, Side::right});
        if (order == Order::left || pairs_rows(how)) expected.check(options);
        const Table result = stream(expected, options);
        least_levels = std::min(least_levels, partition_levels(last));
        EXPECT_EQ(last.rows, result.rows());
        if (order == Order::left || pairs_rows(how)) {
          expected.check_result(result, options);
        } else {
          expect_unordered(result, reference, how);
        }
        if (HasFailure()) return;
      }
    }
  }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[random() % choices.size()];
  }

  Random random{static_cast<std::uint64_t>(GTEST_FLAG_GET(random_seed)) + 5};
  Plan last;
  int least_levels = 99;

 private:
  Table stream(const ExpectedJoin& expected, const JoinOptions& options) {
    const auto input = [&](const Table& table) -> StreamInput {
      if (random() % 4 == 0) return table;
      return in_batches(table, pick<std::size_t>({7, 100, 100'000}));
    };
    const auto batch_rows = pick<std::size_t>({50, 1000});
    return drain(join_batches(input(expected.left().table()), input(expected.right().table()),
                              options, batch_rows),
                 batch_rows);
  }

  static void expect_unordered(const Table& result, const ReferenceJoin& reference, JoinKind how) {
    const std::vector<RowId> rows = row_numbers(result.column("left_row"));
    ASSERT_TRUE(same_pairs(rows, {}, reference.rows(how), Order::any));
    if (how != mark) return;
    const Values marks = values_of(result.column("mark"));
    for (std::size_t i = 0; i < rows.size(); ++i) ASSERT_EQ(marks[i], reference.marks()[rows[i]]);
  }
};

TEST_F(SpilledJoin, TwoLevelsOfPartitions) {
  const Table left = key_table({int64s(draw({5000, 4000, sparse, 0.02}, random))});
  const Table right = key_table({int64s(draw({4000, 4000, sparse, 0, 1000}, random))});
  expect_joins(left, right, {.on = {"k0"}});
  EXPECT_GE(least_levels, 2);
  EXPECT_GT(last.spilled_bytes, 0U);
}

TEST_F(SpilledJoin, EveryLimitFromNoSpillToDeepSpill) {
  const Table left = key_table({int64s(draw({2500, 1500, dense, 0.05}, random))});
  const Table right = key_table({int64s(draw({1800, 1500, dense, 0.05, 300}, random))});
  for (std::size_t limit = 32 * kibibyte; limit < mebibyte; limit += limit / 2) {
    SCOPED_TRACE(limit);
    const JoinKind kinds[] = {full, every_kind[random() % 8]};
    expect_joins(left, right, {.on = {"k0"}, .nulls_equal = random() % 3 == 0}, limit, kinds);
  }
  EXPECT_EQ(last.spilled_bytes, 0U);
}

TEST_F(SpilledJoin, OuterJoinsWithManyPairsForEachRow) {
  const Table a = key_table({int64s(draw({1200, 150, sparse, 0.01}, random))});
  const Table b = key_table({int64s(draw({1000, 150, sparse, 0.01, 30}, random))});
  const JoinKind kinds[] = {left, right, full};
  expect_joins(a, b, {.on = {"k0"}}, small_limit, kinds);
  EXPECT_GT(last.spilled_bytes, 0U);
  expect_joins(a, b, {.on = {"k0"}, .nulls_equal = true}, mebibyte, std::span(kinds).last(1));
}

TEST_F(SpilledJoin, KeysOfDifferentTypesMeetInOnePartition) {
  const std::tuple<const char*, const char*, Spelling> cases[] = {
      {"i", "l", dense}, {"u", "vu", any_text}, {"s/u", "U", prefix_text}, {"i/l", "s", dense}};
  for (const auto& [left_type, right_type, spelling] : cases) {
    SCOPED_TRACE(std::string(left_type) + " with " + right_type);
    const Table left =
        key_table({make_chunks(left_type, draw({1500, 900, spelling, 0.03}, random), random)});
    const Table right =
        key_table({make_chunks(right_type, draw({1200, 900, spelling, 0, 200}, random), random)});
    const JoinKind kinds[] = {full, mark};
    expect_joins(left, right, {.on = {"k0"}}, 64 * kibibyte, kinds);
  }
}

TEST_F(SpilledJoin, NullsInAnyOfSeveralKeys) {
  const auto side = [&](std::size_t rows, double null_share) {
    const auto column = [&] { return int64s(draw({rows, 40, dense, null_share}, random)); };
    return key_table({column(), column(), column()});
  };
  const JoinKind kinds[] = {left, not_in, mark};
  for (const auto& [left_nulls, right_nulls] : {std::pair(0.02, 0.01), {0.1, 0.0}, {0.0, 0.0}}) {
    expect_joins(side(1200, left_nulls), side(1000, right_nulls), {.on = {"k0", "k1", "k2"}},
                 small_limit, kinds);
  }
}

// Without pruning, nearly every pair of the two sides' patterns of NULLs would need a join.
TEST_F(SpilledJoin, NullsInAnyOfManyKeys) {
  JoinOptions options;
  const auto side = [&](std::size_t rows) {
    std::vector<Column> columns(12, int64s({}));
    for (Column& column : columns) column = int64s(draw({rows, 3, dense, 0.1}, random));
    return key_table(columns);
  };
  while (options.on.size() < 12) options.on.push_back(key_name(options.on.size()));
  const JoinKind kinds[] = {mark};
  expect_joins(side(150), side(120), options, 256 * kibibyte, kinds);
}

TEST_F(SpilledJoin, Conditions) {
  const auto side = [&](std::size_t rows) {
    return key_table({int64s(draw({rows, 500, sparse, 0.01}, random)),
                      int64s(draw({rows, 20, dense, 0.05}, random))});
  };
  for (const Comparison op : {Comparison::lt, Comparison::eq}) {
    expect_joins(side(1500), side(1300), {.on = {"k0"}, .where = {{"k1", op, "k1"}}});
  }
}

TEST_F(SpilledJoin, OneKeyOnBothSidesIsJoinedInBlocks) {
  const auto side = [&](std::size_t rows, std::size_t first) {
    return key_table(
        {int64s(spell(rows, [](std::size_t row) { return row % 50 == 0 ? dense(row) : 7; })),
         int64s(draw({rows, 1000, dense, 0.02, first}, random))});
  };
  // One inequality alone would let an existence join keep only the extremes.
  const std::vector<Condition> where = {{"k1", Comparison::lt, "k1"}, {"k1", Comparison::ne, "k1"}};
  expect_joins(side(380, 900), side(350, 0), {.on = {"k0"}, .where = where});
  EXPECT_THAT(last.steps[1].detail, testing::HasSubstr("blocks"));
  const JoinKind kinds[] = {semi, anti};
  expect_joins(side(380, 900), side(350, 0), {.keyless = true, .where = where}, small_limit, kinds);
  expect_joins(side(380, 900), side(350, 0), {.keyless = true, .where = {where[0]}}, small_limit,
               kinds);
  expect_joins(side(3000, 0), side(3000, 0), {.on = {"k0"}}, small_limit,
               std::span(kinds).first(1));
}

TEST_F(SpilledJoin, EmptyAndAllNullSides) {
  const Table some = key_table({int64s(draw({1500, 1000, sparse, 0.1}, random))});
  for (const std::size_t rows : {0, 1500}) {
    const Table nothing = key_table({int64s(Values(rows))});
    expect_joins(some, nothing, {.on = {"k0"}});
    expect_joins(nothing, some, {.on = {"k0"}});
  }
}

TEST_F(SpilledJoin, HintsAreHonouredOrRefused) {
  const Table left = key_table({int64s(draw({1500, 1000, dense}, random))});
  const Table right = key_table({int64s(draw({3000, 1000, dense, 0.01, 200}, random))});
  const JoinKind kinds[] = {semi, not_in};
  expect_joins(left, right, {.on = {"k0"}, .hints = {.distinct_prepass = true}}, small_limit,
               kinds);
  EXPECT_TRUE(last.distinct_prepass);
  expect_joins(left, right, {.on = {"k0"}, .hints = {.bloom_filter = true}}, small_limit, kinds);
  EXPECT_EQ(last.strategy, Strategy::hash);
  JoinOptions options{.on = {"k0"}, .hints = {.strategy = Strategy::direct}};
  options.resources.memory_limit = small_limit;
  EXPECT_TRUE(
      throws<ValueError>([&] { join_batches(left, right, options).collect(); }, {"48", "hints"}));
  options.hints.strategy = Strategy::merge;
  EXPECT_TRUE(throws<ValueError>([&] { join_batches(left, right, options); }, {"streams"}));
}

TEST_F(SpilledJoin, NullsOnAHotKeyNeedNoSearchWhereTheHintsForbidParts) {
  constexpr std::size_t rows = 5000;
  const auto side = [&](std::size_t first, std::size_t known) {
    return key_table({int64s(spell(rows, [&](std::size_t row) { return row < known ? 7 : null; })),
                      numbers(rows, [&](std::size_t row) { return first + row; })});
  };
  const Table left = side(0, 10), right = side(rows - 100, rows);
  JoinOptions options{.on = {"k0"}, .how = not_in};
  options.where = {{"k1", Comparison::le, "k1"}, {"k1", Comparison::ge, "k1"}};
  options.resources = {.threads = 1, .memory_limit = 500 * kibibyte};
  for (const Strategy strategy : {Strategy::merge, Strategy::direct, Strategy::index}) {
    options.hints.strategy = strategy;
    EXPECT_EQ(join_size(left, Index(right, {"k0"}), options), rows - 100) << to_string(strategy);
  }
}

TEST_F(SpilledJoin, EveryLayoutSurvivesTheDisk) {
  constexpr std::size_t rows = 1500;
  const Array keys = numbers(rows, [](std::size_t row) { return row * 7919; });
  for (const TypePtr& type : every_layout()) {
    SCOPED_TRACE(to_string(*type));
    const Column payload = random_column(type, {500, 0, 1, 999}, random);
    const Table table = Table::of({{"k", keys}, {"payload", payload}});
    JoinOptions options{.on = {"k"}, .order = Order::left};
    options.resources = {.memory_limit = std::max(64 * kibibyte, footprint(table) / 2),
                         .on_plan = [&](const Plan& plan) { last = plan; }};
    Table result;
    ASSERT_NO_THROW(
        result =
            drain(join_batches(in_batches(table, 300), in_batches(table, 1500), options), rows));
    EXPECT_GT(last.spilled_bytes, 0U);
    EXPECT_EQ(spell_rows(result.column("payload")), spell_rows(payload));
    EXPECT_EQ(spell_rows(result.column("payload_right")), spell_rows(payload));
  }
}

TEST_F(SpilledJoin, SeveralThreads) {
  constexpr std::size_t rows = 200'000;
  const Table left =
      key_table({numbers(rows, [](std::size_t row) { return row * 7 % 150'001 * 7919; })});
  const Table right =
      key_table({numbers(rows, [](std::size_t row) { return (row + 100'000) * 7919; })});
  JoinOptions options{.on = {"k0"}, .how = full, .order = Order::left};
  const Table a = with_row_numbers(left, "a");
  const Table b = with_row_numbers(right, "b");
  const Table whole = join(a, b, options);
  options.resources = {.memory_limit = 8 * mebibyte,
                       .on_plan = [&](const Plan& plan) { last = plan; }};
  const Table result = join_batches(in_batches(a, 9000), in_batches(b, 9000), options).collect();
  EXPECT_GT(last.spilled_bytes, 0U);
  for (const char* name : {"a", "b"}) {
    EXPECT_TRUE(same_rows(row_numbers(result.column(name)), row_numbers(whole.column(name))));
  }
}

TEST_F(SpilledJoin, ValidationFindsARepeatFarApart) {
  const Table unique = key_table({numbers(5000, [](std::size_t row) { return row; })});
  const Table twice =
      key_table({numbers(5000, [](std::size_t row) { return row == 4990 ? 12 : row; })});
  JoinOptions options{.on = {"k0"}, .validate = Cardinality::one_to_many};
  options.resources.memory_limit = small_limit;
  EXPECT_EQ(count_rows(join_batches(in_batches(unique, 99), in_batches(twice, 99), options)),
            5000U);
  options.validate = Cardinality::one_to_one;
  EXPECT_TRUE(throws<ValueError>([&] { join(unique, twice, options); },
                                 {"right", "k0 = 12", "rows 12, 4990"}));
  BatchStream stream = join_batches(in_batches(twice, 99), in_batches(unique, 99), options);
  EXPECT_TRUE(throws<ValueError>([&] { stream.next(); }, {"left", "rows 12, 4990"}));
  const Table nulls = key_table({int64s(Values(5000))});
  EXPECT_EQ(join_size(nulls, unique, options), 0U);
}

TEST_F(SpilledJoin, BuildsOnTheStreamThatEndsFirst) {
  const auto keys = [](std::size_t first, std::size_t count) {
    return key_table({numbers(count, [&](std::size_t i) { return first + i; })});
  };
  const JoinOptions options{
      .on = {"k0"},
      .resources = {.memory_limit = mebibyte, .on_plan = [&](const Plan& plan) { last = plan; }}};
  for (const Side side : {Side::left, Side::right}) {
    const auto input = [&](Side of) { return generated(of == side ? 3000 : 200'000, 1000, keys); };
    EXPECT_EQ(count_rows(join_batches(input(Side::left), input(Side::right), options)), 3000U);
    EXPECT_EQ(last.build, side);
    EXPECT_EQ(last.spilled_bytes, 0U);
  }
  // The other stream is read only as the result is, so it need never end.
  BatchStream endless =
      join_batches(generated(SIZE_MAX, 1000, keys), generated(3000, 1000, keys), options);
  EXPECT_TRUE(endless.next());
}

TEST_F(SpilledJoin, PartitionsThatFitAreNeverWritten) {
  const auto keys = [](std::size_t rows) {
    return key_table({numbers(rows, [](std::size_t row) { return row % 20'000 * 7919; })});
  };
  JoinOptions options{.on = {"k0"}, .resources = {.memory_limit = mebibyte}};
  options.resources.on_plan = [&](const Plan& plan) { last = plan; };
  EXPECT_EQ(count_rows(join_batches(keys(400'000), keys(20'000), options)), 400'000U);
  EXPECT_GT(last.spilled_bytes, 0U);
  EXPECT_LT(last.spilled_bytes, 400'000U * 8);
}

TEST_F(SpilledJoin, ATableTooLargeToHoldIsRefusedWithItsSize) {
  constexpr std::size_t rows = 1'000'000;
  const Table copies = Table::of({{"k", numbers(rows, [](std::size_t) { return 7; })},
                                  {"n", numbers(rows, [](std::size_t row) { return row; })}});
  JoinOptions options{.on = {"k"}, .where = {{"n", Comparison::le, "n"}}};
  EXPECT_TRUE(throws<MemoryError>([&] { join(copies, copies, options); }, {"has about", "k = 7"}));
  options = {.on = {"k"}, .order = Order::left, .resources = {.memory_limit = 16 * mebibyte}};
  EXPECT_TRUE(throws<MemoryError>([&] { join(copies, copies, options); },
                                  {"1,000,000,000,000 rows", "k = 7"}));
}

}  // namespace
}  // namespace rabbet::test
