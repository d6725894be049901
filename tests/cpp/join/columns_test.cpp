// Which columns a join returns, and what is in them.

#include "rabbet/rabbet.hpp"
#include "tests/cpp/support/every_path.hpp"
#include "tests/cpp/support/random_keys.hpp"

namespace rabbet::test {
namespace {

using Names = std::vector<std::string>;

Table with_payloads(const Values& keys, Random& random) {
  Table table = key_table({make_chunks("l", keys, random)});
  const auto add = [&](const char* format, const Spelling& spelling, std::size_t values) {
    const Values payload = draw({keys.size(), values, spelling, random() % 2 * 0.2}, random);
    table = with_column(table, format, make_chunks(format, payload, random));
  };
  for (const char* format : {"c", "s", "f", "tsu:UTC", "d:30,2"}) add(format, dense, 100);
  for (const char* format : {"u", "U", "vu", "s/u"}) add(format, any_text, 200);
  add(
      "b", [](std::uint64_t bit) { return bit; }, 2);
  add(
      "w:3", [](std::uint64_t number) { return std::to_string(100 + number); }, 900);
  add(
      "n", [](std::uint64_t) { return null; }, 1);
  return table;
}

TEST_P(EveryPath, PayloadsOfEveryFlatLayout) {
  expect_joins(with_payloads(draw({500, 400, dense, 0.05}, random), random),
               with_payloads(draw({300, 400, dense, 0.05}, random), random));
}

// Such a join may hand on the left's buffers rather than copy them.
TEST_P(EveryPath, PayloadsWhenEachLeftRowMatchesOnce) {
  expect_joins(with_payloads(draw({400, 200, sparse}, random), random),
               with_payloads(spell(200, sparse), random));
}

TEST_P(EveryPath, KeysOfDifferentNames) {
  expect_joins(Table::of({{"a", int64s({1, 2, null})}, {"b", int64s({7, 8, 9})}}),
               Table::of({{"a", int64s({4, 5})}, {"b", make_array("i", {2, 3})}}),
               {.left_on = {"a"}, .right_on = {"b"}});
}

class Columns : public testing::Test {
 protected:
  Table left = Table::of({{"v", int64s({10})}, {"id", make_array("i", {2})}});
  Table right = Table::of({{"id", int64s({(std::int64_t{1} << 60) + 1})}, {"v", int64s({20})}});
};

TEST_F(Columns, AreTheLeftsThenTheRights) {
  EXPECT_EQ(names_of(join(left, right, {.on = {"id"}})), (Names{"v", "id", "v_right"}));
  EXPECT_EQ(names_of(join(left, right, {.left_on = {"id"}, .right_on = {"v"}, .suffix = "2"})),
            (Names{"v", "id", "id2", "v2"}));
  EXPECT_EQ(names_of(join(left, right, {.on = {"id"}, .how = JoinKind::anti})), (Names{"v", "id"}));
  EXPECT_EQ(names_of(join(left, right, {.on = {"id"}, .how = JoinKind::mark})),
            (Names{"v", "id", "mark"}));
}

TEST_F(Columns, SelectPicksAndOrders) {
  const Result result =
      join(left, right, {.on = {"id"}, .how = JoinKind::left, .select = {"v_right", "v"}});
  EXPECT_EQ(names_of(result), (Names{"v_right", "v"}));
  EXPECT_EQ(rows_of(result), (std::vector<Values>{{null, 10}}));
}

TEST_F(Columns, AMergedKeyWidensOnlyWhereItMayComeFromTheRight) {
  EXPECT_EQ(join(left, right, {.on = {"id"}}).column("id").type->id, TypeId::int32);
  const Column merged =
      join(left, right, {.on = {"id"}, .how = JoinKind::full, .order = Order::left}).column("id");
  EXPECT_EQ(merged.type->id, TypeId::int64);
  EXPECT_EQ(values_of(merged), (Values{2, (std::int64_t{1} << 60) + 1}));
}

TEST(Result, NeverSharesABareRange) {
  for (const JoinKind how : every_kind) {
    std::vector<std::int64_t> keys = {1, 2, 3};
    const std::vector<std::int64_t> others = {1, 2, 3};
    const Result result = join(keys, others, {.on = {"key"}, .how = how});
    const std::vector<Values> before = rows_of(result);
    keys = {0, 0, 0};
    EXPECT_EQ(rows_of(result), before) << to_string(how);
  }
}

TEST(Result, OutlivesItsInputs) {
  const std::string text(50, 'x');
  const auto side = [&] {
    return key_table({int64s({1}), make_array("vu", {text}), make_array("c/u", {text})});
  };
  const Result result = join(side(), side(), {.on = {"k0"}});
  EXPECT_EQ(rows_of(result), (std::vector<Values>{{1, text, text, text, text}}));
}

}  // namespace
}  // namespace rabbet::test
