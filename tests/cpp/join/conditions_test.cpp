#include <cmath>

#include "tests/cpp/support/every_path.hpp"
#include "tests/cpp/support/expected_join.hpp"
#include "tests/cpp/support/random_keys.hpp"

namespace rabbet::test {
namespace {

using enum Comparison;

Table keyed(std::size_t rows, const char* format, const Values& operands, Random& random) {
  const Table keys = key_table({make_chunks("l", draw({rows, 60, dense, 0.03}, random), random)});
  return with_column(keys, "x", make_chunks(format, draw_from(operands, rows, random), random));
}

TEST_P(EveryPath, EachComparisonInWhere) {
  const Values operands = {-1, 0, 1, 2, 3, null};
  for (const Comparison op : {eq, ne, lt, le, gt, ge}) {
    SCOPED_TRACE(to_string(op));
    expect_joins(keyed(400, "i", operands, random), keyed(150, "l", operands, random),
                 {.where = {{"x", op, "x"}}, .nulls_equal = op == le});
  }
}

TEST_P(EveryPath, WhereOnFloatsStringsAndMixedSigns) {
  const JoinOptions less = {.where = {{"x", lt, "x"}}};
  const Values reals = {-0.0, 0.0, 2.5, HUGE_VAL, std::nan(""), null};
  expect_joins(keyed(300, "g", reals, random), keyed(100, "f", reals, random), less);
  const Values texts = {"",  "a", "ab", "\xc3\xa9", "a long enough prefix", "a long enough prefiy",
                        null};
  expect_joins(keyed(300, "vu", texts, random), keyed(100, "c/u", texts, random), less);
  expect_joins(keyed(300, "L", integer_limits("L"), random),
               keyed(100, "l", integer_limits("l"), random), less);
}

TEST_P(EveryPath, SeveralConditionsMustAllHold) {
  const Values operands = spell(60, dense);
  expect_joins(keyed(400, "l", operands, random), keyed(200, "s", operands, random),
               {.where = {{"x", ge, "x"}, {"k0", ne, "x"}, {"x", lt, "k0"}}});
}

// A row's partners span several batches of pairs, and only the last of them passes.
TEST_P(EveryPath, WhereKeepsOneOfVeryManyPairs) {
  const Table few = key_table({int64s({7, 7, 8}), int64s({69'998, 80'000, 0})});
  const Table many = key_table(
      {int64s(Values(70'000, 7)), int64s(spell(70'000, [](std::size_t row) { return row; }))});
  expect_joins(few, many, {.on = {"k0"}, .where = {{"k1", lt, "k1"}}});
}

TEST_P(EveryPath, KeylessSemiAndAntiJoins) {
  constexpr JoinKind kinds[] = {JoinKind::semi, JoinKind::anti};
  const Values operands = {1, 2, 3, null};
  const Table left = keyed(50, "l", operands, random);
  for (const std::size_t rows : {0, 1, 3, 40}) {
    const Table right = keyed(rows, "l", operands, random);
    expect_joins(left, right, {.keyless = true}, kinds);
    for (const Comparison op : {eq, ne, gt}) {
      expect_joins(left, right, {.keyless = true, .where = {{"x", op, "x"}}}, kinds);
    }
    expect_joins(left, right, {.keyless = true, .where = {{"x", gt, "x"}, {"k0", le, "k0"}}},
                 kinds);
  }
}

}  // namespace
}  // namespace rabbet::test
