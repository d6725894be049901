// Joins of random inputs, by the types of their keys.

#include <cmath>

#include "tests/cpp/support/every_path.hpp"
#include "tests/cpp/support/random_keys.hpp"

namespace rabbet::test {
namespace {

using enum JoinKind;

constexpr const char* integer_formats[] = {"c", "s", "i", "l", "C", "S", "I", "L"};

/// These never merge two keys, so no type need hold both.
constexpr JoinKind unmerged_kinds[] = {left, semi, mark};

/// One key column of a composite key.
struct Part {
  const char* left_format;
  const char* right_format;
  Spelling spelling;
  std::size_t keys;
};

/// Each side draws rows from one pool, so that whole keys match however many columns they have.
std::pair<Table, Table> composite_sides(const std::vector<Part>& parts, std::size_t rows,
                                        double null_share, Random& random) {
  std::vector<Values> pools;
  pools.reserve(parts.size());
  for (const Part& part : parts) pools.push_back(draw({rows, part.keys, part.spelling}, random));
  const auto side = [&](const char* Part::*format) {
    const Values picks = draw({rows, rows, [](std::uint64_t number) { return number; }}, random);
    std::bernoulli_distribution is_null(null_share);
    std::vector<Column> columns;
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const Values values = spell(rows, [&](std::size_t row) {
        return is_null(random) ? null : pools[i][picks[row].integer()];
      });
      columns.push_back(make_chunks(parts[i].*format, values, random));
    }
    return key_table(columns);
  };
  return {side(&Part::left_format), side(&Part::right_format)};
}

std::vector<std::vector<Part>> composite_keys() {
  const Spelling twenty_bits = [](std::uint64_t number) { return number * 26'000; };
  return {
      {{"c", "l", dense, 30}, {"i", "s", dense, 30}},                            // 32 bits
      {{"l", "i", twenty_bits, 40}, {"I", "l", twenty_bits, 40}},                // 64 bits
      {{"l", "l", sparse, 40}, {"l", "l", sparse, 40}},                          // 128 bits
      {{"l", "l", sparse, 9}, {"l", "l", sparse, 9}, {"l", "l", high_bits, 9}},  // wider
      {{"u", "vu", short_text, 40}, {"i", "l", dense, 20}},                      // short text
      {{"U", "s/u", any_text, 30}, {"u", "u", prefix_text, 9}, {"g", "c", dense, 5}},
  };
}

TEST_P(EveryPath, IntegersOfEveryWidthAtTheirLimits) {
  for (const char* format : integer_formats) {
    SCOPED_TRACE(format);
    Values pool = integer_limits(format);
    pool.push_back(null);
    expect_joins(make_chunks(format, draw_from(pool, 200, random), random),
                 make_chunks(format, draw_from(pool, 15, random), random));
  }
}

TEST_P(EveryPath, IntegersOfMixedWidthAndSign) {
  for (const char* left_format : integer_formats) {
    for (const char* right_format : integer_formats) {
      SCOPED_TRACE(std::string(left_format) + " with " + right_format);
      expect_joins(make_array(left_format, draw_from(integer_limits(left_format), 300, random)),
                   make_array(right_format, integer_limits(right_format)), {}, unmerged_kinds);
    }
  }
}

// Reinterpreting the bits of either side would turn the other's values into hits.
TEST_P(EveryPath, DenseKeysAtTheEdgeOfAnotherTypesRange) {
  const auto around = [&](const char* format, Int128 first) {
    const Spelling spelling = [first](std::uint64_t number) { return Value(first + number); };
    return make_array(format, draw({150, 100, spelling}, random));
  };
  const Int128 one = 1;
  expect_joins(around("l", -50), around("L", (one << 64) - 100), {}, unmerged_kinds);
  expect_joins(around("l", -50), around("L", 0), {}, unmerged_kinds);
  expect_joins(around("L", (one << 63) - 50), around("l", (one << 63) - 100), {}, unmerged_kinds);
  expect_joins(around("L", (one << 63) - 50), around("l", -(one << 63)), {}, unmerged_kinds);
  expect_joins(around("i", -50), around("I", (one << 32) - 100));
  expect_joins(around("l", (one << 32) - 50), around("i", -50));
  expect_joins(around("C", 100), around("c", 20));
}

TEST_P(EveryPath, FloatsWithZerosAndNans) {
  const Values pool = {0.0,          -0.0,           1.5, -2.0, HUGE_VAL, -HUGE_VAL,
                       std::nan(""), -std::nan("9"), null};
  for (const char* right_format : {"f", "g"}) {
    expect_joins(make_chunks("g", draw_from(pool, 200, random), random),
                 make_chunks(right_format, draw_from(pool, 12, random), random));
  }
  const std::int64_t big = std::int64_t{1} << 54;
  expect_joins(int64s({big, big + 1, 3, 0, INT64_MAX, INT64_MIN}),
               make_array("g", {0x1p54, 3.5, -0.0, 0x1p63, -0x1p63, std::nan("")}), {},
               unmerged_kinds);
}

TEST_P(EveryPath, BooleansAndTheNullType) {
  expect_joins(make_chunks("b", draw_from({0, 1, null}, 200, random), random),
               make_chunks("b", {0, null, 0}, random));
  expect_joins(int64s({1, null}), make_array("n", {null, null}));
  expect_joins(make_array("n", {null, null}), int64s({1, null}), {.nulls_equal = true});
}

TEST_P(EveryPath, StringsInEveryLayout) {
  const std::pair<const char*, const char*> layouts[] = {
      {"u", "u"},     {"U", "vu"},    {"vu", "u"}, {"s/u", "U"},
      {"vu", "i/vu"}, {"S/u", "s/u"}, {"z", "vz"}};
  for (const Spelling spelling : {short_text, prefix_text, any_text}) {
    for (const auto& [left_format, right_format] : layouts) {
      SCOPED_TRACE(std::string(left_format) + " with " + right_format);
      constexpr JoinKind kinds[] = {full, semi, not_in};
      expect_joins(make_chunks(left_format, draw({400, 300, spelling, 0.05}, random), random),
                   make_chunks(right_format, draw({200, 300, spelling}, random), random), {},
                   kinds);
    }
  }
}

// A table of short strings may hold them inline, and a longer probe must not match its prefix.
TEST_P(EveryPath, StringsOfEveryLengthAgainstShorterOnes) {
  const Spelling repeated = [](std::uint64_t length) { return std::string(length, 'a'); };
  for (const std::size_t longest : {3, 4, 7, 8, 15, 16, 32}) {
    expect_joins(make_array("u", draw({300, 40, repeated}, random)),
                 make_array("u", spell(longest + 1, repeated)), {}, unmerged_kinds);
  }
}

TEST_P(EveryPath, StringsOfSeveralKilobytes) {
  const Spelling long_text = [](std::uint64_t number) {
    return std::string(3000, 'a').replace(number * 71, 1, "b");
  };
  expect_joins(make_array("u", draw({90, 40, long_text, 0.05}, random)),
               make_array("vu", draw({40, 40, long_text, 0.05}, random)), {.nulls_equal = true});
}

TEST_P(EveryPath, LargeStringSides) {
  constexpr JoinKind kinds[] = {full, semi};
  expect_joins(make_chunks("u", draw({70'000, 60'000, any_text, 0.01}, random), random),
               make_chunks("vu", draw({70'000, 60'000, any_text}, random), random), {}, kinds);
}

TEST_P(EveryPath, CompositeKeysOfEveryWidth) {
  for (const auto& parts : composite_keys()) {
    for (const double null_share : {0.0, 0.04}) {
      const auto [left, right] = composite_sides(parts, 400, null_share, random);
      expect_joins(left, right);
      if (null_share > 0) expect_joins(left, right, {.nulls_equal = true});
    }
  }
}

// Packed naively, a value beyond one column's range would carry into its neighbour.
TEST_P(EveryPath, CompositeKeysBeyondTheOtherSidesRanges) {
  const auto side = [&](std::size_t keys, std::size_t first) {
    const Draws draws{300, keys, dense, 0, first};
    return key_table({int64s(draw(draws, random)), int64s(draw(draws, random))});
  };
  expect_joins(side(24, 0), side(8, 8));
}

TEST_P(EveryPath, CompositeStringsThatConcatenateAlike) {
  const std::string x(20, 'x');
  expect_joins(key_table({make_array("u", {"ab", "", x + x}), make_array("u", {"c", "abc", x})}),
               key_table({make_array("u", {"a", "abc", x}), make_array("u", {"bc", "", x + x})}));
}

TEST_P(EveryPath, NotInOnUpToFourColumnsWithScatteredNulls) {
  constexpr JoinKind kinds[] = {not_in, mark};
  for (const std::size_t columns : {2, 3, 4}) {
    for (const std::size_t rows : {5, 60, 3000}) {
      const std::vector<Part> parts(columns, {"l", "i", dense, 2 + rows});
      const auto [left, right] = composite_sides(parts, rows, rows < 100 ? 0.2 : 0.01, random);
      expect_joins(left, right, {}, kinds);
    }
  }
}

TEST_P(EveryPath, LargeCompositeSides) {
  constexpr JoinKind kinds[] = {inner, mark};
  const auto [left, right] = composite_sides(
      {{"l", "l", sparse, 40'000}, {"l", "l", sparse, 40'000}}, 70'000, 0.001, random);
  expect_joins(left, right, {}, kinds);
}

}  // namespace
}  // namespace rabbet::test
