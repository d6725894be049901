#include "rabbet/aggregate.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "rabbet/distinct.hpp"
#include "tests/cpp/support/errors.hpp"
#include "tests/cpp/support/every_plan.hpp"
#include "tests/cpp/support/layouts.hpp"
#include "tests/cpp/support/random_keys.hpp"
#include "tests/cpp/support/reference_operations.hpp"

namespace rabbet::test {
namespace {

using enum AggregateFunction;
using Names = std::vector<std::string>;
using Aggregates = std::vector<Aggregate>;

constexpr double inf = std::numeric_limits<double>::infinity();
const double nan = std::nan("");

Aggregates of_v(std::initializer_list<AggregateFunction> functions) {
  Aggregates aggregates;
  for (const auto function : functions)
    aggregates.push_back({std::string(to_string(function)), function, "v"});
  return aggregates;
}

const Aggregates everything = of_v({count, count_distinct, sum, min, max, avg});

Table keyed(const Column& keys, const Column& values) {
  return Table::of({{"k", keys}, {"v", values}});
}

void append(Table& table, const Table& more) {
  table.batches.insert(table.batches.end(), more.batches.begin(), more.batches.end());
}

class Aggregation : public EveryPlan {
 protected:
  void expect(const Table& table, const Names& by, const Aggregates& what, const Rows& expected) {
    for_each_candidate(table.rows() * 10, [&](const RunOptions& options) {
      const Result result = aggregate(table, by, what, options);
      EXPECT_TRUE(rows_of(result) == expected)
          << (expected.size() < 20 ? testing::PrintToString(rows_of(result)) : "");
      return result.profile();
    });
    EXPECT_TRUE(sorted_rows(rows_of(in_phases(table, by, what))) == sorted_rows(expected));
  }

  void expect(const Table& table, const Names& by, const Aggregates& what) {
    expect(table, by, what, reference_aggregate(table, by, what));
  }

  /// Three random parts, two of them merged before the last is added.
  Table in_phases(const Table& table, const Names& by, const Aggregates& what) {
    const RunOptions options{.hints = {.backend = GetParam().backend}};
    const AggregatePhases phases(table.schema, by, what);
    const std::size_t late = random() % (table.rows() + 1), early = random() % (late + 1);
    Table partials = phases.partial(table.slice(0, early), options);
    append(partials, phases.partial(table.slice(early, late - early), options));
    partials = phases.merge(partials, options);
    append(partials, phases.partial(table.slice(late, table.rows() - late), options));
    return phases.finish(partials, options);
  }

  void expect_overflow(const Table& table) {
    for (const Names& by : {Names{"k"}, Names{}}) {
      EXPECT_TRUE(throws<OverflowError>([&] { in_phases(table, by, of_v({sum})); }, {"'v'"}));
      for_each_candidate(table.rows(), [&](const RunOptions& options) {
        EXPECT_TRUE(throws<OverflowError>([&] { aggregate(table, by, of_v({sum}), options); }));
        return aggregate(table, by, of_v({avg}), options).profile();
      });
    }
  }
};

INSTANTIATE_TEST_SUITE_P(, Aggregation, testing::ValuesIn(backends()),
                         testing::PrintToStringParamName());

TEST_P(Aggregation, AroundVectorsAndBlocks) {
  for (const std::size_t rows : boundary_sizes) {
    SCOPED_TRACE(rows);
    const Values keys = draw({rows, 1 + rows / 3, random() % 2 ? dense : sparse, 0.1}, random);
    const Column values =
        make_chunks("i", draw({rows, 9, dense, random() % 2 * 0.4}, random), random);
    expect(keyed(make_chunks("l", keys, random), values), {"k"}, everything);
    expect(keyed(make_chunks("l", sorted(keys), random), values), {"k"}, everything);
    expect(keyed(int64s(keys), values), {}, everything);
  }
}

TEST_P(Aggregation, OfEveryValueType) {
  const Column keys = make_chunks("u", draw({300, 60, any_text, 0.1}, random), random);
  const auto check = [&](const char* format, Values pool, const Aggregates& what) {
    SCOPED_TRACE(format);
    pool.push_back(null);
    expect(keyed(keys, make_chunks(format, draw_from(pool, 300, random), random)), {"k"}, what);
  };
  const Aggregates unsummed = of_v({count, count_distinct, min, max});
  for (const char* format : {"c", "s", "i", "C", "S", "I", "d:15,0"})
    check(format, integer_limits(format[0] == 'd' ? "i" : format), everything);
  for (const char* format : {"l", "L"}) check(format, integer_limits(format), unsummed);
  for (const char* format : {"f", "g", "c/g"})
    check(format, {0.0, -0.0, 1.5, -2.25, 1024.0, 3.0, inf, -inf, nan}, everything);
  check("d:38,0", {Value(Int128{1} << 100), Value(-(Int128{1} << 90)), -1, 7},
        of_v({sum, min, max}));
  check("b", {0, 1}, everything);
  check("n", {}, everything);
  check("tDs", {5, -7}, of_v({sum, min}));
  for (const char* format : {"u", "vu", "s/u"}) {
    for (const Spelling spelling : {short_text, prefix_text, any_text})
      check(format, spell(90, spelling), unsummed);
  }
}

// Threads reduce privately, with and without ids, by owner, and by runs that cross their morsels.
TEST_P(Aggregation, OfLargeInputs) {
  constexpr std::size_t rows = 140'000;
  const Column values = int64s(draw({rows, 1000, dense, 0.2}, random));
  const auto check = [&](const std::function<Value(std::size_t)>& key_at) {
    const Table table = keyed(int64s(spell(rows, key_at)), values);
    const Aggregates what = of_v({sum, max});
    const Rows expected = reference_aggregate(table, {"k"}, what);
    const RunOptions options{.hints = {.backend = GetParam().backend}};
    EXPECT_TRUE(rows_of(aggregate(table, {"k"}, what, options)) == expected);
  };
  check([&](std::size_t) { return sparse(random() % 300); });
  check([&](std::size_t) { return sparse(random() % 20'000); });
  check([&](std::size_t) { return sparse(random() % (2 * rows)); });
  check([](std::size_t row) { return dense(row < 10 || row > 135'000 ? row / 3 : 10); });
  check([](std::size_t row) { return dense(row / 100); });
  check([](std::size_t row) { return sparse(row); });
}

// The leading rows' groups serve the others, among which a few keys are new: NULL, and some outside
// the leading range, with sums that outgrow a word on the way.
TEST_P(Aggregation, OfKeysThatFirstAppearLate) {
  constexpr std::size_t rows = 70'000;
  const auto keys = [&](const Spelling& spelling, std::size_t late_in) {
    return spell(rows, [&](std::size_t row) {
      if (row < 9000 || random() % late_in != 0) return spelling(10 + random() % 7);
      return random() % 9 == 0 ? null : spelling(random() % 40);
    });
  };
  const auto check = [&](const Column& key, const char* format, const Values& pool) {
    SCOPED_TRACE(to_string(*key.type) + " and " + format);
    const Table table = keyed(key, make_chunks(format, draw_from(pool, rows, random), random));
    const Aggregates what =
        format[0] == 'u' ? of_v({count, min, max}) : of_v({count, sum, min, max});
    const Rows expected = reference_aggregate(table, {"k"}, what);
    for_each_machine(rows, [&](const RunOptions& options) {
      EXPECT_TRUE(rows_of(aggregate(table, {"k"}, what, options)) == expected);
      EXPECT_EQ(aggregate(table, {"k"}, {}, options).rows(), expected.size());
    });
  };
  const Value huge(Int128{1} << 70);
  check(make_chunks("i", keys(dense, 50), random), "l", {-5, 0, 9, 1 << 30, null});
  check(make_chunks("l", keys(sparse, 5000), random), "g", {0.5, -3.0, 8.0, null});
  check(make_chunks("s/u", keys(short_text, 50), random), "d:38,0", {huge, -1, 3});
  check(make_chunks("u", keys(any_text, 50), random), "u", spell(3000, prefix_text));
  check(make_chunks("l", keys(dense, 1), random), "f", {0.25, -1.0});
}

TEST_P(Aggregation, OfRunsInNoOrder) {
  constexpr std::size_t rows = 70'000;
  const Column values = int64s(draw({rows, 1000, dense, 0.2}, random));
  const auto check = [&](const char* format, const Values& heads) {
    SCOPED_TRACE(format);
    const Values keys = spell(rows, [&](std::size_t row) { return heads[row / 70]; });
    const Table table = keyed(make_chunks(format, keys, random), values);
    expect(table, {"k"}, of_v({count_distinct, sum, min}));
    expect_distinct(table, {"k"});
  };
  check("l", draw({1000, 300, dense, 0.1}, random));
  check("l", spell(1000, sparse));
  check("s/u", draw({1000, 100, any_text, 0.1}, random));
}

TEST_P(Aggregation, OfLongRunsOfEveryType) {
  constexpr std::size_t rows = 5000;
  const Column keys = int64s(spell(rows, [](std::size_t row) { return row / 700; }));
  const auto check = [&](const char* format, const Values& pool) {
    SCOPED_TRACE(format);
    const Table table = keyed(keys, make_chunks(format, draw_from(pool, rows, random), random));
    for (const Names& by : {Names{"k"}, Names{}}) expect(table, by, of_v({count, sum, min, max}));
  };
  check("i", {INT32_MIN, INT32_MAX, -1, 7});
  check("l", {-(std::int64_t{1} << 50), std::int64_t{1} << 50, -1, null});
  check("L", {0, std::uint64_t{1} << 50, null});
  check("f", {-0.0, 1.5, -8.0, null});
  check("g", {0.25, -1024.0, 3.0});
  check("d:38,0", {INT64_MAX, INT64_MIN, -1, null});
  check("d:38,0", {Value(Int128{1} << 63), -5, null});
  for (const Spelling spelling : {short_text, prefix_text, any_text}) {
    const Column texts = make_chunks("u", draw({rows, 9000, spelling, 0.1}, random), random);
    expect(keyed(keys, texts), {}, of_v({min, max}));
  }
}

TEST_P(Aggregation, EachChunkHasItsOwnDictionary) {
  const auto coded = [](const Values& codes, const Values& dictionary) {
    Array array = make_array("c", codes);
    array.type = type_from("c/u");
    array.children = {make_array("u", dictionary)};
    return array;
  };
  const Aggregates rows = {{"n", count}};
  const Column keys(type_from("c/u"),
                    {coded({0, 1}, {"x", "y"}), coded({0, 1, 2}, {"y", "z", "y"})});
  expect(Table::of({{"k", keys}}), {"k"}, rows, {{"x", 1}, {"y", 3}, {"z", 1}});

  const auto hundred = [&](std::size_t first) {
    return make_array("c/u", spell(100, [&](std::size_t i) { return prefix_text(first + i); }));
  };
  const Table wide = Table::of({{"k", Column(type_from("c/u"), {hundred(0), hundred(100)})}});
  EXPECT_EQ(aggregate(wide, {"k"}, rows).rows(), 200);
  expect(wide, {"k"}, rows);
}

TEST_P(Aggregation, BothZerosAreOneKey) {
  const Table table = keyed(make_array("g", {-0.0, 0.0, 1.5}), make_array("g", {0.0, -0.0, 1.0}));
  expect(table, {"k"}, of_v({count, count_distinct}), {{0.0, 2, 1}, {1.5, 1, 1}});
  expect(table, {"v", "k"}, {{"n", count}}, {{0.0, 0.0, 2}, {1.0, 1.5, 1}});
}

TEST_P(Aggregation, ExtremesIgnoreRowOrderAndLeakNoStartValue) {
  const Table table =
      keyed(int64s({0, 0, 1, 1, 2, 3, 4}), make_array("g", {nan, 2.0, 2.0, nan, nan, -inf, null}));
  expect(table, {"k"}, of_v({min, max}),
         {{0, 2.0, nan}, {1, 2.0, nan}, {2, nan, nan}, {3, -inf, -inf}, {4, null, null}});
  expect(keyed(int64s({0, 1}), int64s({INT64_MAX, INT64_MIN})), {"k"}, of_v({min, max}));
}

TEST_P(Aggregation, OnlyAFinalSumOverflows) {
  const auto one_group = [](const char* format, const Values& values) {
    return keyed(int64s(Values(values.size(), 0)), make_array(format, values));
  };
  const Table four = one_group("l", Values(4, std::int64_t{1} << 62));
  expect(four, {"k"}, of_v({avg}), {{0, 0x1p62}});
  expect_overflow(four);
  expect(one_group("c", {100, 100, 100}), {"k"}, of_v({sum}), {{0, 300}});
  Values terms = {-2, 1, INT64_MAX};
  do {
    expect(one_group("l", terms), {"k"}, of_v({sum}), {{0, INT64_MAX - 1}});
  } while (std::next_permutation(terms.begin(), terms.end()));
  expect_overflow(one_group("l", {INT64_MIN, -1}));

  expect(one_group("L", {UINT64_MAX - 1, 1}), {"k"}, of_v({sum}), {{0, UINT64_MAX}});
  expect_overflow(one_group("L", {UINT64_MAX, 1}));

  Int128 nines = 0;
  for (int digit = 0; digit < 38; ++digit) nines = nines * 10 + 9;
  const Value most(nines), least(-nines);
  expect(one_group("d:38,0", {most, most, most, least, least}), {"k"}, of_v({sum}), {{0, most}});
  expect_overflow(one_group("d:38,0", {least, -1}));

  constexpr double huge = 0x1.8p1023;
  expect(one_group("g", {huge, huge}), {"k"}, of_v({avg, sum}), {{0, huge, inf}});
  expect(one_group("g", {huge, huge, -huge}), {"k"}, of_v({sum}), {{0, huge}});
}

TEST_P(Aggregation, AnOrderedDictionaryComparesInItsOwnOrder) {
  Array sizes = make_array("c/u", {"small", "medium", "large", null, "medium"});
  sizes.type = dictionary_type(make_type("c"), make_type("u"), true);
  const Table table = keyed(int64s({0, 0, 0, 1, 1}), sizes);
  expect(table, {"k"}, of_v({min, max}), {{0, "small", "large"}, {1, "medium", "medium"}});
  EXPECT_TRUE(same_type(*aggregate(table, {}, of_v({max})).column(0).type, *sizes.type));
}

TEST(Aggregate, CountsTheValuesOfAnyLayout) {
  Random random(1);
  for (const TypePtr& type : every_layout()) {
    const Column column = random_column(type, {40, 0, 9}, random);
    const auto nulls = std::ranges::count(spell_rows(column), "null");
    EXPECT_EQ(rows_of(aggregate(Table::of({{"v", column}}), {}, of_v({count}))), Rows{{49 - nulls}})
        << to_string(*type);
  }
}

TEST(AggregatePhases, SettlingSplitsOneGroupAmongPartitions) {
  Random random(2);
  const auto column = [&](std::size_t keys) {
    return int64s(draw({500, keys, dense, 0.1}, random));
  };
  const Table table = Table::of({{"k", column(2)}, {"v", column(40)}, {"w", column(70)}});
  const Aggregates what = {
      {"vs", count_distinct, "v"}, {"ws", count_distinct, "w"}, {"s", sum, "w"}};
  const AggregatePhases phases(table.schema, {"k"}, what);
  ASSERT_EQ(phases.key_columns(), 1);
  ASSERT_EQ(phases.identity_columns(), 3);
  Table partials = phases.partial(table.slice(0, 200));
  append(partials, phases.partial(table.slice(200, 300)));
  const Table merged = phases.merge(partials);
  EXPECT_LE(merged.rows(), 3 * (41 + 71));
  const Names names = names_of(merged);
  EXPECT_EQ(distinct(merged, {names.begin(), names.begin() + 3}).rows(), merged.rows());

  // No two merged rows agree on the identity columns, so any split of them is a partition.
  Table settled = phases.settle(merged.slice(0, 100));
  append(settled, phases.settle(merged.slice(100, merged.rows() - 100)));
  EXPECT_LE(settled.rows(), 6);
  EXPECT_EQ(sorted_rows(rows_of(phases.finish(phases.merge(settled)))),
            sorted_rows(reference_aggregate(table, {"k"}, what)));
  EXPECT_TRUE(throws<TypeError>([&] { phases.finish(table); }, {"partials"}));
  EXPECT_TRUE(throws<TypeError>([&] { phases.partial(keyed(column(2), column(2))); }, {"'w'"}));
}

TEST(AggregatePhases, KnowTheirSchemasBeforeAnyRows) {
  const Table table = keyed(make_array("c/u", {"a", null}), make_array("i", {1, 2}));
  const AggregatePhases phases(table.schema, {"k"}, everything);
  const auto fields = [](const Schema& schema) {
    Names spelt;
    for (const Field& field : schema.fields)
      spelt.push_back(field.name + ' ' + to_string(*field.type));
    return spelt;
  };
  const Table partial = phases.partial(table);
  EXPECT_EQ(fields(phases.partial_schema()), fields(partial.schema));
  EXPECT_EQ(phases.partial_schema().fields.size(), phases.identity_columns() + everything.size());
  EXPECT_EQ(fields(phases.result_schema()), fields(aggregate(table, {"k"}, everything).schema));
  EXPECT_EQ(fields(phases.result_schema()),
            fields(phases.finish({phases.partial_schema()}).schema));
}

TEST(Aggregate, RefusesWhatItCannotDo) {
  const Table table = keyed(int64s({1}), make_array("u", {"a"}));
  EXPECT_TRUE(throws<TypeError>([&] { aggregate(table, {"k"}, of_v({sum})); }, {"'v'", "string"}));
  EXPECT_TRUE(throws<KeyError>([&] { aggregate(table, {"x"}, of_v({min})); }, {"'x'"}));
  EXPECT_TRUE(throws<ValueError>([&] { aggregate(table, {"k"}, {{"k", count}}); }, {"two", "'k'"}));
  EXPECT_TRUE(throws<ValueError>([&] { aggregate(table, {"k"}, {{"s", sum}}); }, {"a column"}));
  EXPECT_TRUE(throws<ValueError>([&] { aggregate(table, {}, {}); }));
}

}  // namespace
}  // namespace rabbet::test
