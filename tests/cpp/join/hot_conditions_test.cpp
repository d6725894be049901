// Conditions on a key that many rows share, of whose pairs few pass.

#include <algorithm>
#include <cmath>

#include "rabbet/rabbet.hpp"
#include "tests/cpp/support/every_path.hpp"
#include "tests/cpp/support/expected_join.hpp"
#include "tests/cpp/support/random_keys.hpp"
#include "tests/cpp/support/streams.hpp"

namespace rabbet::test {
namespace {

using enum Comparison;
using enum JoinKind;

/// Short spans from "x" to "y", one very long one, and "z", which is mostly one value.
Table spans(std::size_t rows, const char* format, Random& random) {
  const auto spelt = [&](std::uint64_t number) -> Value {
    if (random() % 50 == 0) return null;
    if (format[0] == 'g' && number > 9900) return std::nan("");
    if (format[0] == 'g') return static_cast<double>(number) / 2;
    return std::string_view(format).find_first_of("uU") != std::string_view::npos
               ? Value(std::to_string(10'000 + number))
               : Value(number);
  };
  Values keys, x, y, z;
  for (std::size_t row = 0; row < rows; ++row) {
    const std::uint64_t start = random() % 10'000;
    const bool wide = row == 7;
    keys.push_back(row % 40 == 0 ? null : row % 20 == 0 ? dense(random() % 9) : Value(7));
    x.push_back(spelt(wide ? 0 : start));
    y.push_back(spelt(wide ? 10'000 : start + random() % 20));
    z.push_back(spelt(random() % 200 == 0 ? start : 4));
  }
  const auto column = [&](const Values& values) { return make_chunks(format, values, random); };
  return Table::of({{"k0", int64s(keys)}, {"x", column(x)}, {"y", column(y)}, {"z", column(z)}});
}

bool searches(const Table& left, const Table& right, JoinOptions options) {
  options.on = {"k0"};
  const Plan plan = join(left, right, options).profile();
  return std::ranges::count(plan.steps, "Search by where", &Step::label) > 0;
}

const std::vector<Condition> overlap = {{"x", le, "y"}, {"y", ge, "x"}};

TEST_P(EveryPath, AHotKeyWithTwoInequalities) {
  expect_joins(spans(600, "l", random), spans(550, "s", random), {.where = overlap});
}

TEST_P(EveryPath, AHotKeyWithEachKindOfCondition) {
  const std::tuple<const char*, const char*, std::vector<Condition>> cases[] = {
      {"i", "g", {{"x", gt, "x"}, {"x", lt, "y"}}},
      {"g", "g", {{"z", ne, "z"}, {"x", lt, "y"}, {"y", gt, "x"}}},
      {"u", "s/u", {{"x", ge, "x"}, {"x", le, "y"}}},
      {"vu", "U", {{"z", ne, "z"}, {"z", le, "x"}}},
      {"l", "l", {{"z", gt, "y"}}},
      {"l", "i", {{"z", eq, "z"}, {"y", lt, "z"}}}};
  for (const auto& [left_type, right_type, where] : cases) {
    SCOPED_TRACE(std::string(left_type) + " with " + right_type);
    const JoinKind kinds[] = {full, mark};
    const Table a = spans(520, left_type, random), b = spans(530, right_type, random);
    JoinOptions options{.where = where, .nulls_equal = where[0].op == eq};
    expect_joins(a, b, options, kinds);
    options.hints = {.backend = Backend::cpu, .build = Side::right};
    EXPECT_TRUE(searches(a, b, options));
  }
}

TEST(HotConditions, AreSearchedOnlyWhereFewPairsPass) {
  Random random(3);
  const auto short_spans = [&] { return spans(1510, "l", random).slice(10, 1500); };
  const Table a = short_spans(), b = short_spans();
  for (const Side build : {Side::left, Side::right}) {
    for (const JoinKind how : {inner, anti}) {
      EXPECT_TRUE(searches(a, b, {.how = how, .where = overlap, .hints = {.build = build}}));
    }
  }
  EXPECT_FALSE(searches(a, b, {.where = {overlap[0]}}));
}

TEST(HotConditions, AreSearchedInAnIndexAndWithoutKeys) {
  Random random(1);
  const Table probe = spans(600, "l", random), table = spans(700, "l", random);
  JoinOptions options{.on = {"k0"}, .where = {{"x", eq, "y"}, {"y", ge, "x"}}};
  options.order = Order::left;
  options.hints.strategy = Strategy::index;
  for (const IndexKind kind : {IndexKind::hash, IndexKind::sorted}) {
    const JoinIndices rows = join_indices(probe, Index(table, {"k0"}, {.kind = kind}), options);
    EXPECT_TRUE(same_pairs({rows.left.begin(), rows.left.end()},
                           {rows.right.begin(), rows.right.end()},
                           ReferenceJoin(probe, table, options).rows(inner), Order::left));
  }
  options = {.keyless = true, .how = anti, .where = overlap};
  EXPECT_EQ(join_size(probe, table, options),
            ReferenceJoin(probe, table, options).rows(anti).size());
}

TEST(HotConditions, AreSearchedWithinAMemoryLimit) {
  Random random(2);
  const Table a = spans(1500, "l", random), b = spans(1400, "l", random);
  JoinOptions options{.on = {"k0"}, .where = overlap, .order = Order::left};
  ExpectedJoin expected(a, b, options);
  for (const JoinKind how : {full, anti}) {
    expected.set_kind(options.how = how);
    for (const std::size_t limit : {300 * kibibyte, 4 * mebibyte}) {
      options.resources.memory_limit = limit;
      expected.check(options);
      expected.check_result(
          drain(join_batches(expected.left().table(), expected.right().table(), options, 50), 50),
          options);
    }
  }
}

TEST(HotConditions, AreTestedWhereASearchDoesNotFitAndTheHintsForbidParts) {
  const auto rows = [](std::size_t count) {
    return Table::of({{"k", numbers(count, [](std::size_t row) { return row / 100'000; })},
                      {"n", numbers(count, [](std::size_t row) { return row; })}});
  };
  const Table probe = rows(200), table = rows(200'000);
  JoinOptions options{
      .on = {"k"}, .where = {{"n", le, "n"}, {"n", ge, "n"}}, .hints = {.build = Side::right}};
  options.resources.memory_limit = 6 * mebibyte;
  options.resources.threads = 2;
  for (const Strategy strategy : {Strategy::merge, Strategy::direct}) {
    options.hints.strategy = strategy;
    EXPECT_EQ(join_size(probe, table, options), 200U);
  }
  EXPECT_EQ(drain(join_batches(probe, table, options, 50), 50).rows(), 200U);
  options.hints.strategy = Strategy::index;
  EXPECT_EQ(join_size(probe, Index(table, {"k"}), options), 200U);
}

// Testing every pair would take minutes.
TEST(HotConditions, TakeTimeInProportionToTheResult) {
  constexpr std::size_t rows = 100'000;
  const Table table = Table::of({{"k", numbers(rows, [](auto) { return 7; })},
                                 {"n", numbers(rows, [](std::size_t row) { return row; })},
                                 {"none", int64s(Values(rows))}});
  const auto size = [&](JoinKind how, Side build, std::vector<Condition> where) {
    return join_size(table, table,
                     {.on = {"k"},
                      .how = how,
                      .where = std::move(where),
                      .nulls_equal = true,
                      .hints = {.build = build}});
  };
  EXPECT_EQ(size(inner, Side::right, {{"n", le, "n"}, {"n", ge, "n"}}), rows);
  EXPECT_EQ(size(inner, Side::right, {{"n", eq, "n"}}), rows);
  EXPECT_EQ(size(inner, Side::right, {{"none", eq, "none"}}), 0U);
  for (const Side build : {Side::left, Side::right})
    EXPECT_EQ(size(semi, build, {{"n", lt, "n"}, {"k", le, "k"}}), rows - 1);
}

}  // namespace
}  // namespace rabbet::test
