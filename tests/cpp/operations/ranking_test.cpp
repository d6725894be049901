#include <cmath>

#include "rabbet/compare.hpp"
#include "rabbet/top_k.hpp"
#include "tests/cpp/support/errors.hpp"
#include "tests/cpp/support/every_path.hpp"
#include "tests/cpp/support/random_keys.hpp"
#include "tests/cpp/support/reference_operations.hpp"

namespace rabbet::test {
namespace {

class Ranking : public EveryPath {
 protected:
  /// Sorts by every column, in random directions.
  void expect_top(const Table& keys, std::initializer_list<std::size_t> counts) {
    std::vector<SortKey> by;
    for (const std::string& name : names_of(keys)) by.push_back({name, random() % 2 == 0});
    const Table table = with_row_numbers(keys, "row");
    const Rows all = reference_top_k(table, by, table.rows(), 0);
    for (const std::size_t k : counts) {
      const std::size_t offset = std::min<std::size_t>(random() % 2 * 5, all.size());
      Values expected;
      for (std::size_t i = offset; i < all.size() && i - offset < k; ++i)
        expected.push_back(all[i].back());
      for_each_machine(table.rows() * 10, [&](const RunOptions& options) {
        EXPECT_TRUE(values_of(top_k(table, by, k, offset, options).column("row")) == expected)
            << k << " after " << offset << (by[0].descending ? ", descending" : "");
      });
    }
  }

  void expect_quantified(const Column& values, const Column& candidates) {
    using enum Comparison;
    for (const Comparison op : {eq, ne, lt, le, gt, ge}) {
      SCOPED_TRACE(to_string(op));
      const auto expected = [&](bool all) {
        return reference_quantified(values_of(values), op, values_of(candidates), all);
      };
      for_each_machine(values.rows() * 1000, [&](const RunOptions& options) {
        EXPECT_EQ(values_of(compare_any(values, op, candidates, options)), expected(false));
        EXPECT_EQ(values_of(compare_all(values, op, candidates, options)), expected(true));
      });
    }
  }
};

INSTANTIATE_TEST_SUITE_P(, Ranking, testing::ValuesIn(backends()),
                         testing::PrintToStringParamName());

TEST_P(Ranking, TopOfEveryType) {
  const auto check = [&](const char* format, Values pool) {
    SCOPED_TRACE(format);
    pool.push_back(null);
    const Column tie_breaker = int64s(draw({700, 3, dense, 0.2}, random));
    for (int round = 0; round < 3; ++round) {
      expect_top(
          key_table({make_chunks(format, draw_from(pool, 700, random), random), tie_breaker}),
          {0, 1, 30, 400, 700, SIZE_MAX});
    }
  };
  for (const char* format : {"c", "l", "L"}) check(format, integer_limits(format));
  check("g", {0.0, -0.0, 1.5, -1e300, HUGE_VAL, -HUGE_VAL, std::nan(""), -std::nan("7")});
  check("d:38,0", {Value(Int128{1} << 100), Value(-(Int128{1} << 90)), -1, INT64_MAX, UINT64_MAX});
  check("b", {0, 1});
  check("n", {});
  check("z", {"", std::string(1, 0), std::string(7, '\xFF'), std::string(8, '\xFF'),
              std::string(14, '\xFF'), std::string(15, '\xFF')});
  for (const Spelling spelling : {short_text, prefix_text, any_text})
    check("vu", spell(200, spelling));
  check("s/u", spell(50, any_text));
}

TEST_P(Ranking, TopOfLargeInputs) {
  constexpr std::size_t rows = 140'000;
  const auto column = [&](const std::function<Value(std::size_t)>& at) {
    return int64s(spell(rows, at));
  };
  expect_top(key_table({column([](std::size_t row) { return row; })}), {10, 3000});
  expect_top(key_table({column([&](std::size_t) { return random() % 50 == 0 ? 1 : 0; }),
                        column([&](std::size_t) { return random() >> (1 + random() % 60); })}),
             {10, 70'000, rows});
  expect_top(key_table({make_chunks("u", draw({20'000, 5000, prefix_text, 0.1}, random), random)}),
             {10, 3000, 19'000});
  expect_top(key_table({make_chunks("f", draw_from({0.5, -2.0, null}, rows, random), random)}),
             {10, 50'000, 100'000});
}

TEST(TopK, TextsMayTieForMegabytes) {
  const std::string same(1 << 20, 'x');
  const Table table =
      with_row_numbers(key_table({make_array("u", {same + "b", same + "a", same})}), "row");
  EXPECT_EQ(values_of(top_k(table, {{"k0"}}, 3).column("row")), (Values{2, 1, 0}));
}

TEST_P(Ranking, QuantifiedComparisonsOfMixedTypes) {
  const Values reals = {-0.0, 0.5, 1.0, -1.5, 0x1p63, -0x1p63, 1e30, std::nan(""), null};
  const std::pair<const char*, Values> numbers[] = {
      {"c", {-128, 0, 1, 127, null}},
      {"l", {INT64_MIN, -1, 1, INT64_MAX - 1, INT64_MAX, null}},
      {"L", {0, 1, INT64_MAX, UINT64_MAX}},
      {"i", {INT32_MIN, -1, 1, INT32_MAX, null}},
      {"g", reals},
      {"n", {null}}};
  for (const auto& [left, values] : numbers) {
    for (const auto& [right, pool] : numbers) {
      SCOPED_TRACE(std::string(left) + " against " + right);
      for (const std::size_t size : {0, 1, 1, 3})
        expect_quantified(make_array(left, values),
                          make_array(right, draw_from(pool, size, random)));
    }
  }
  const Values small = {-7, 0, 5, INT64_MAX, INT64_MIN, null};
  const Values wide = {Value(Int128{1} << 63), Value(-(Int128{1} << 90)), 5};
  for (const Values& values : {small, wide}) {
    for (const Value& candidate : {small[0], small[2], small[3], wide[0], wide[1]})
      expect_quantified(make_array("d:38,0", values), make_array("d:38,0", {candidate}));
  }
  expect_quantified(make_chunks("u", draw({300, 200, prefix_text, 0.1}, random), random),
                    make_array("u", {prefix_text(50), prefix_text(120)}));
  expect_quantified(make_chunks("s/u", draw({1100, 30, any_text, 0.1}, random), random),
                    make_chunks("vu", draw({4, 30, any_text}, random), random));
}

TEST(Order, AnOrderedDictionaryComparesInItsOwnOrder) {
  Array sizes = make_array("c/u", {"small", "medium", null, "large"});
  sizes.type = dictionary_type(make_type("c"), make_type("u"), true);
  EXPECT_EQ(rows_of(top_k(key_table({sizes}), {{"k0", true}}, 9)),
            (Rows{{"large"}, {"medium"}, {"small"}, {null}}));
  const Array medium = make_array("u", {"medium"});
  EXPECT_EQ(values_of(compare_all(sizes, Comparison::gt, medium)), (Values{0, 0, null, 1}));
  EXPECT_EQ(values_of(compare_any(medium, Comparison::lt, sizes.slice(0, 2))), Values{0});
  EXPECT_TRUE(throws<ValueError>(
      [&] { compare_any(sizes, Comparison::lt, make_array("u", {"huge"})); }, {"ordered"}));
}

}  // namespace
}  // namespace rabbet::test
