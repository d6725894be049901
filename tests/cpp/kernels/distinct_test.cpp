#include "rabbet/distinct.hpp"

#include <cmath>

#include "tests/cpp/support/every_path.hpp"
#include "tests/cpp/support/random_keys.hpp"

namespace rabbet::test {
namespace {

TEST_P(EveryPath, DistinctAroundVectorsAndBlocks) {
  for (const std::size_t rows : boundary_sizes) {
    for (const Spelling spelling : {dense, sparse}) {
      const Values keys = draw({rows, 1 + rows / 2, spelling, random() % 2 * 0.1}, random);
      expect_distinct(key_table({make_chunks("l", keys, random)}), {"k0"});
      expect_distinct(key_table({make_chunks("l", sorted(keys), random)}), {"k0"});
    }
  }
}

TEST_P(EveryPath, DistinctOfEveryKeyType) {
  const auto expect = [&](const char* format, Values pool) {
    SCOPED_TRACE(format);
    pool.push_back(null);
    const Values keys = draw_from(pool, 400, random);
    expect_distinct(key_table({make_chunks(format, keys, random)}), {"k0"});
    expect_distinct(key_table({make_chunks(format, sorted(keys), random)}), {"k0"});
  };
  for (const char* format : {"c", "s", "i", "l", "C", "S", "I", "L"}) {
    expect(format, integer_limits(format));
  }
  for (const char* format : {"f", "g"})
    expect(format, {0.0, -0.0, 1.5, std::nan(""), -std::nan("7")});
  expect("b", {0, 1});
  expect("n", {});
  for (const char* format : {"u", "U", "vu", "s/u"}) {
    for (const Spelling spelling : {short_text, prefix_text, any_text}) {
      expect(format, spell(150, spelling));
    }
  }
}

TEST_P(EveryPath, DistinctOfCompositeKeys) {
  for (const Spelling spelling : {dense, sparse}) {
    const auto column = [&] {
      return make_chunks("l", draw({2000, 9, spelling, 0.1}, random), random);
    };
    const Column text = make_chunks("u", draw({2000, 20, any_text, 0.1}, random), random);
    const Table table = key_table({column(), column(), column(), text});
    expect_distinct(table, {"k1", "k0"});
    expect_distinct(table, {"k0", "k1", "k2"});
    expect_distinct(table, {"k3", "k0"});
  }
}

TEST_P(EveryPath, DistinctOfLargeInputs) {
  constexpr std::size_t rows = 310'000;
  const auto expect = [&](const std::function<Value(std::size_t)>& key_at) {
    expect_distinct(key_table({int64s(spell(rows, key_at))}), {"k0"});
  };
  expect([&](std::size_t) { return dense(random() % 40'000); });
  expect([](std::size_t row) { return high_bits(row / 7); });
  expect([](std::size_t row) { return high_bits(row == 300'001 ? 0 : row / 7); });
  expect([](std::size_t row) { return sparse(row < 230'000 ? row % 3 : row % 70'000); });
}

TEST(Distinct, WithoutKeysTakesEveryColumn) {
  const Table table =
      key_table({int64s({1, 1, null, 1, null}), make_array("u", {"a", "b", null, "a", null})});
  EXPECT_EQ(rows_of(distinct(table)), (std::vector<Values>{{1, "a"}, {1, "b"}, {null, null}}));
  EXPECT_EQ(rows_of(distinct(table, {"k0"})), (std::vector<Values>{{1, "a"}, {null, null}}));
}

}  // namespace
}  // namespace rabbet::test
