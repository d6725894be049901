#include "rabbet/set_operations.hpp"

#include "tests/cpp/support/errors.hpp"
#include "tests/cpp/support/every_plan.hpp"
#include "tests/cpp/support/random_keys.hpp"
#include "tests/cpp/support/reference_operations.hpp"

namespace rabbet::test {
namespace {

constexpr SetOperation unite = SetOperation::unite, intersect = SetOperation::intersect,
                       difference = SetOperation::difference;

class SetOperations : public EveryPlan {
 protected:
  void expect(SetOperation operation, bool all, const Table& a, const Table& b, const Rows& rows) {
    SCOPED_TRACE(std::string(to_string(operation)) + (all ? " all" : ""));
    for_each_candidate(10 * (a.rows() + b.rows()), [&](const RunOptions& options) {
      const Result result = set_operation(operation, a, b, all, options);
      EXPECT_EQ(rows_of(result), rows);
      EXPECT_EQ(names_of(result), names_of(a));
      return result.profile();
    });
  }

  void expect_all(const Table& a, const Table& b) {
    for (const SetOperation operation : {unite, intersect, difference}) {
      for (const bool all : {false, true})
        expect(operation, all, a, b, reference_set_operation(operation, a, b, all));
    }
  }
};

INSTANTIATE_TEST_SUITE_P(, SetOperations, testing::ValuesIn(backends()),
                         testing::PrintToStringParamName());

TEST_P(SetOperations, AllCountsCopies) {
  const Table a = key_table({int64s({4, 4, 4, null, null, 6})});
  const Table b = key_table({int64s({4, null, 7})});
  expect(intersect, true, a, b, {{4}, {null}});
  expect(difference, true, a, b, {{4}, {4}, {null}, {6}});
  expect(difference, false, a, b, {{6}});
  expect(unite, false, a, b, {{4}, {null}, {6}, {7}});
}

TEST_P(SetOperations, OfMixedTypesAndSizes) {
  for (const std::size_t rows : {0, 1, 65, 1100}) {
    const auto table = [&](std::size_t size, const char* number, const char* text) {
      return key_table({make_chunks(number, draw({size, 9, dense, 0.1}, random), random),
                        make_chunks(text, draw({size, 12, any_text, 0.1}, random), random)});
    };
    expect_all(table(rows, "c", "s/u"), table(150, "l", "vu"));
    expect_all(table(150, "g", "u"), table(rows, "i", "U"));
  }
}

TEST_P(SetOperations, OfSortedRowsAndBothZeros) {
  expect_all(key_table({int64s({1, 1, 2, 3, 3, 3})}), key_table({int64s({3, 3, 4, null})}));
  expect_all(key_table({make_array("g", {-0.0, 0.0, 1.5})}), key_table({make_array("g", {0.0})}));
}

TEST(SetOperation, CopiesWhatItDoesNotOwn) {
  std::vector<std::int64_t> values = {1, 2};
  const Table table = Table::of({{"v", values}});
  const Result both = set_union(table, table, true);
  values = {8, 9};
  EXPECT_EQ(rows_of(both), (Rows{{1}, {2}, {1}, {2}}));
}

TEST(SetOperation, RefusesTablesThatDoNotPair) {
  const Table one = key_table({int64s({1})});
  EXPECT_TRUE(throws<ValueError>(
      [&] {
        set_union(one, key_table({int64s({1}), int64s({2})}));
      },
      {"1 and 2"}));
  EXPECT_TRUE(throws<TypeError>([&] { set_union(one, key_table({make_array("u", {"a"})}), true); },
                                {"int64", "string"}));
}

}  // namespace
}  // namespace rabbet::test
