// Existence joins whose one condition lets the right side shrink to the extremes of each key.

#include <algorithm>
#include <cmath>

#include "tests/cpp/support/every_path.hpp"
#include "tests/cpp/support/random_keys.hpp"

namespace rabbet::test {
namespace {

using enum Comparison;

constexpr JoinKind kinds[] = {JoinKind::semi, JoinKind::anti, JoinKind::not_in, JoinKind::mark};

bool reduced(const Plan& plan) {
  return std::ranges::count(plan.steps, "Extremes of right", &Step::label) > 0;
}

TEST_P(EveryPath, HotKeysWithOneCondition) {
  const Values operands = {-1.5, -0.0, 0.0, 1.0, 2.0, 3.0, 4.0, std::nan(""), null, null};
  const auto table = [&](std::size_t rows, const std::function<Value(const Value&)>& operand) {
    const Values keys = draw({rows, 5, dense, 0.1}, random);
    const Values x = spell(rows, [&](std::size_t row) { return operand(keys[row]); });
    return with_column(key_table({make_chunks("l", keys, random)}), "x",
                       make_chunks("g", x, random));
  };
  const auto any = [&](const Value&) { return operands[random() % operands.size()]; };
  // One key has no values, one has a single value, and the rest have a few.
  const auto few = [&](const Value& key) {
    return key == -3 ? null : key == -2 ? Value(1.0) : operands[2 + random() % 4];
  };
  for (const Comparison op : {ne, lt, le, gt, ge}) {
    SCOPED_TRACE(to_string(op));
    const Table left = table(80, any), right = table(90, few);
    JoinOptions options{.where = {{"x", op, "x"}}, .nulls_equal = op == le};
    expect_joins(left, right, options, kinds);
    options.on = {"k0"};
    options.how = JoinKind::semi;
    EXPECT_TRUE(reduced(join(left, right, options).profile()));
  }
}

// Testing every pair would take hours.
TEST(Extremes, KeepAJoinLinearWhereNoPairPasses) {
  const std::vector<std::int64_t> zeros(1'000'000, 0);
  const Table table = Table::of({{"k", zeros}, {"x", zeros}});
  for (const Side build : {Side::left, Side::right}) {
    JoinOptions options{.on = {"k"}, .how = JoinKind::anti, .where = {{"x", ne, "x"}}};
    options.hints.build = build;
    EXPECT_EQ(join_size(table, table, options), zeros.size());
    options.on = {};
    options.keyless = true;
    options.where = {{"x", lt, "x"}};
    EXPECT_EQ(join_size(table, table, options), zeros.size());
  }
}

TEST(Extremes, AreNotSoughtWhenKeysAreRare) {
  const Table table = key_table({int64s(spell(500, [](std::size_t row) { return row / 2; }))});
  const JoinOptions options{.on = {"k0"}, .how = JoinKind::semi, .where = {{"k0", lt, "k0"}}};
  EXPECT_FALSE(reduced(join(table, table, options).profile()));
}

}  // namespace
}  // namespace rabbet::test
