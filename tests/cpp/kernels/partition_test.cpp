#include "rabbet/partition.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "kernels/bucket.hpp"
#include "kernels/value_hash.hpp"
#include "rabbet/error.hpp"
#include "rabbet/system.hpp"
#include "tests/cpp/support/random_keys.hpp"

namespace rabbet::test {
namespace {

using Places = std::vector<std::size_t>;

/// Each row's partition. Checks that every row is in exactly one, in order.
Places places(const std::vector<Column>& keys, std::size_t parts = 4099, std::uint64_t seed = 0) {
  const Table table = key_table(keys);
  const auto tables =
      partition(with_row_numbers(table, "row"), names_of(table), parts, {.seed = seed});
  Places found(table.rows(), parts);
  std::size_t total = 0;
  for (std::size_t part = 0; part < tables.size(); ++part) {
    const Values rows = values_of(tables[part].column("row"));
    EXPECT_TRUE(std::ranges::is_sorted(rows));
    for (const Value& row : rows) found.at(static_cast<std::size_t>(row.integer())) = part;
    total += rows.size();
  }
  EXPECT_EQ(total, table.rows());
  EXPECT_EQ(std::ranges::count(found, parts), 0);
  return found;
}

Places places(std::string_view format, const Values& values) {
  Random random(1);
  return places({make_chunks(format, values, random)});
}

Values scaled(Values values, Int128 factor) {
  for (Value& value : values) value = value.is_null() ? null : Value(value.integer() * factor);
  return values;
}

TEST(Partition, AgreesAcrossIntegerTypesAndDecimals) {
  for (const char* format : {"c", "s", "i", "l", "C", "S", "I", "L"}) {
    Values values = integer_limits(format);
    values.push_back(null);
    const Places expected = places(format, values);
    EXPECT_EQ(places("d:38,0", values), expected) << format;
    EXPECT_EQ(places("d:38,15", scaled(values, 1'000'000'000'000'000)), expected) << format;
  }
  const Values small = {-50, -1, 0, 1, null, 49};
  for (const char* format : {"c", "s", "i", "c/l", "d:9,0,32"}) {
    EXPECT_EQ(places(format, small), places("l", small)) << format;
  }
  EXPECT_EQ(places("d:4,-2", small), places("l", scaled(small, 100)));
  EXPECT_EQ(places("d:4,1,32", small), places("d:12,3,64", scaled(small, 100)));
}

TEST(Partition, ReducesEveryWordExactly) {
  const auto prime = static_cast<Word>(value_prime);
  for (Word multiple = -4; multiple <= 4; ++multiple) {
    for (Word offset = -5; offset <= 5; ++offset) {
      const auto word = static_cast<Word>(Int128{multiple} * prime + offset);
      EXPECT_EQ(residue(word), (word % prime + prime) % prime) << word;
    }
  }
}

TEST(Partition, AgreesBetweenFloatsAndIntegers) {
  EXPECT_EQ(places("g", {-0.0, 0.0, -3.0, 0x1p54, -0x1p63, null}),
            places("l", {0, 0, -3, Word{1} << 54, least_word, null}));
  EXPECT_EQ(places("f", {0x1.8p63, 7.0}), places("L", {std::uint64_t{3} << 62, 7}));
  const Values reals = {-1.5, 0x1p-24, double{INFINITY}, -double{INFINITY}, std::nan("")};
  EXPECT_EQ(places("f", reals), places("g", reals));
  EXPECT_EQ(places("e", {0xBE00, 1, 0x7C00, 0xFC00, 0xFE01}), places("g", reals));
  const auto nan = std::bit_cast<double>(std::uint64_t{0xFFF8000000000123});
  EXPECT_EQ(places("g", {nan}), places("g", {std::nan("")}));
  EXPECT_NE(places("g", {nan}), places("g", {null}));
}

TEST(Partition, AgreesAcrossTimeUnits) {
  const Values days = {-719'162, -1, 0, null, 19'000, 2'932'896};
  for (const auto& [format, ticks] : {std::pair{"tss:", 86'400L}, std::pair{"tdm", 86'400'000L},
                                      std::pair{"tsu:", 86'400'000'000L}}) {
    EXPECT_EQ(places(format, scaled(days, ticks)), places("tdD", days)) << format;
  }
  EXPECT_EQ(places("tsn:UTC", scaled(days, 1'000'000'000)), places("tss:Asia/Tokyo", days));
}

TEST(Partition, AgreesAcrossTextLayoutsAndOnNull) {
  Random random(1);
  const Values values = draw({3000, 80, any_text, 0.1}, random);
  for (const char* format : {"U", "vu", "s/u", "i/vu"}) {
    EXPECT_EQ(places(format, values), places("u", values)) << format;
  }
  EXPECT_EQ(places("w:2", {"ab", null}), places("z", {"ab", null}));
  for (const char* format : {"u", "g", "c/u", "l"}) {
    EXPECT_EQ(places(format, {null}), places("n", {null})) << format;
  }
}

TEST(Partition, AgreesOnSeveralColumns) {
  EXPECT_EQ(places({make_array("g", {-0.0, 2.0}), make_array("c/u", {null, "x"})}),
            places({make_array("C", {0, 2}), make_array("vu", {null, "x"})}));
  const Places swapped = places({int64s({1, 2}), int64s({2, 1})});
  EXPECT_NE(swapped[0], swapped[1]);
}

TEST(Partition, AgreesOnEveryInstructionSet) {
  Random random(2);
  const Values keys = draw({1100, 900}, random);
  const ValueHash hash(5);
  for (const Simd simd : instruction_sets()) {
    const auto tables = partition(key_table({int64s(keys)}), {}, 7, {5, {.simd = simd}});
    for (std::size_t part = 0; part < tables.size(); ++part) {
      for (const Value& key : values_of(tables[part].column(0))) {
        const std::uint64_t fingerprint = residue(static_cast<Word>(key.integer()));
        ASSERT_EQ(scale_hash(hash.extend(hash.start(), fingerprint), 7), part) << to_string(simd);
      }
    }
  }
}

TEST(Partition, KeepsEveryRowAtAnyCount) {
  std::vector<std::int64_t> keys(40'000);
  std::iota(keys.begin(), keys.end(), 0);
  for (const std::size_t parts : {1, 2, 127, 128, 129, 255, 256, 257}) {
    EXPECT_EQ(std::ranges::max(places({keys}, parts)), parts - 1);
  }
  EXPECT_EQ(partition(key_table({int64s({})}), {}, 3).size(), 3);
  EXPECT_THROW(partition(key_table({keys}), {}, 0), ValueError);
  EXPECT_THROW(partition(key_table({keys}), {"missing"}, 2), KeyError);
}

/// Pearson's statistic over its degrees of freedom: near 1 for two independent hashes.
template <class A, class B>
double unevenness(int shift, A first, B second) {
  constexpr std::size_t side = 32, each = 64;
  std::vector<double> cells(side * side);
  for (std::uint64_t i = 0; i < cells.size() * each; ++i) {
    ++cells[scale_hash(first(i << shift), side) * side + scale_hash(second(i << shift), side)];
  }
  double sum = 0;
  for (const double cell : cells) sum += (cell - each) * (cell - each) / each;
  return sum / static_cast<double>(cells.size() - 1);
}

TEST(Partition, IsIndependentOfOtherSeedsAndOfTables) {
  const auto seeded = [](std::uint64_t seed) {
    return [hash = ValueHash(seed)](std::uint64_t key) {
      return hash.extend(hash.start(), residue(static_cast<Word>(key)));
    };
  };
  for (const int shift : {0, 13, 32, 47}) {
    for (std::uint64_t seed = 0; seed < 3; ++seed) {
      const auto in_table = [view = HashView{.seed = seed}](std::uint64_t key) {
        return view.hash<1>([&](int) { return key; });
      };
      EXPECT_LT(unevenness(shift, seeded(seed), seeded(seed + 1)), 1.25) << shift;
      EXPECT_LT(unevenness(shift, seeded(seed), in_table), 1.25) << shift;
    }
  }
}

}  // namespace
}  // namespace rabbet::test
