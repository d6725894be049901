// Joins of random inputs, by size and by how the keys are spread and ordered.

#include <algorithm>

#include "kernels/table_size.hpp"
#include "planner/statistics.hpp"
#include "tests/cpp/support/every_path.hpp"
#include "tests/cpp/support/random_keys.hpp"

namespace rabbet::test {
namespace {

using enum JoinKind;

/// Between them these use every way to produce rows.
constexpr JoinKind main_kinds[] = {inner, full, semi, mark};

TEST_P(EveryPath, SizesAroundVectorsAndBlocks) {
  for (const std::size_t rows : boundary_sizes) {
    const std::size_t other = boundary_sizes[random() % std::size(boundary_sizes)];
    const std::size_t keys = 2 + std::max(rows, other) / 2;
    const Spelling spelling = rows % 2 == 0 ? sparse : dense;
    const double null_share = random() % 2 == 0 ? 0.1 : 0;
    const Array a = int64s(draw({rows, keys, spelling, null_share}, random));
    const Array b = int64s(draw({other, keys, spelling, null_share, keys / 3}, random));
    expect_joins(a, b);
    expect_joins(b, a, {.nulls_equal = null_share > 0});
  }
}

TEST_P(EveryPath, UniqueKeysThatAllMatch) {
  for (const std::size_t rows : {16, 1024, 2500}) {
    for (const Spelling spelling : {dense, sparse, high_bits}) {
      const Values keys = spell(rows, spelling);
      expect_joins(int64s(draw_from(keys, rows + 1, random)), int64s(keys));
    }
  }
}

TEST_P(EveryPath, KeysWithGapsBetweenThem) {
  for (const std::size_t stride : {2, 7, 64, 1000}) {
    const Spelling strided = [stride](std::uint64_t number) { return dense(number * stride); };
    expect_joins(int64s(draw({1500, 300 * stride, dense, 0.02}, random)),
                 int64s(draw({700, 300, strided}, random)));
  }
}

TEST_P(EveryPath, SortedAndClusteredInput) {
  for (const Spelling spelling : {dense, sparse}) {
    const double null_share = random() % 2 == 0 ? 0.01 : 0;
    const Values left = sorted(draw({3000, 1500, spelling, null_share}, random));
    const Values right = sorted(draw({2100, 1500, spelling, null_share, 500}, random));
    expect_joins(make_chunks("l", left, random), make_chunks("l", right, random));
    expect_joins(int64s(clustered(left, random)), int64s(clustered(right, random)));
    expect_joins(int64s(Values(left.rbegin(), left.rend())), int64s(right), {}, main_kinds);
  }
}

TEST_P(EveryPath, InputThatIsSortedButForOneRow) {
  for (const std::size_t stray : {1, 1024, 2999}) {
    Values keys = spell(3000, [](std::size_t row) { return high_bits(row / 2); });
    keys[stray] = high_bits(700);
    expect_joins(int64s(keys), int64s(keys), {}, main_kinds);
  }
}

TEST_P(EveryPath, ManyTinyChunks) {
  const auto side = [&](std::size_t rows) {
    const Array whole = int64s(draw({rows, 600, sparse, 0.05}, random));
    Column column(whole.type, {});
    for (std::size_t first = 0; first < rows; first += column.chunks.back().length) {
      column.chunks.push_back(
          whole.slice(first, std::min<std::size_t>(random() % 9, rows - first)));
    }
    return column;
  };
  expect_joins(side(1100), side(500));
}

TEST_P(EveryPath, OneRowMatchesMoreThanABatch) {
  const Values many = spell(140'000, [](std::size_t row) { return dense(row % 50 == 0); });
  const Array few = int64s({dense(5), dense(0), dense(1)});
  constexpr JoinKind kinds[] = {inner, full};
  expect_joins(few, int64s(many), {}, kinds);
  expect_joins(int64s(many), few, {}, kinds);
}

TEST_P(EveryPath, SizesAroundABatch) {
  const Array small = int64s(draw({3000, 2500, sparse, 0.01}, random));
  const Array large = int64s(draw({65'537, 5000, sparse, 0.01}, random));
  constexpr JoinKind kinds[] = {left, anti};
  for (const std::size_t rows : {65'535, 65'536, 65'537}) {
    expect_joins(large.slice(0, rows), small, {}, kinds);
  }
}

TEST_P(EveryPath, LargeSparseSides) {
  expect_joins(make_chunks("l", draw({310'000, 250'000, sparse, 0.01}, random), random),
               make_chunks("l", draw({140'000, 200'000, sparse, 0, 100'000}, random), random));
}

TEST_P(EveryPath, LargeDenseSidesOfUnequalWidth) {
  expect_joins(make_array("i", draw({140'000, 500'000, dense}, random)),
               int64s(spell(310'000, [](std::size_t row) { return dense(row * 3 / 2); })), {},
               main_kinds);
}

TEST_P(EveryPath, LargeSortedSides) {
  const auto steps = [](std::size_t rows, std::size_t per_hundred) {
    return int64s(spell(rows, [=](std::size_t row) { return high_bits(row * per_hundred / 100); }));
  };
  expect_joins(steps(301'000, 40), steps(100'000, 150), {}, main_kinds);
}

TEST_P(EveryPath, UniqueKeysThenDuplicatesFoolASample) {
  const Values right = spell(
      305'000, [](std::size_t row) { return sparse(row < 304'000 ? row : 303'000 + row % 7); });
  expect_joins(int64s(draw({20'000, 10'000, sparse, 0, 299'000}, random)), int64s(right), {},
               main_kinds);
}

TEST_P(EveryPath, AFewRowsRepeatAKey) {
  for (const std::size_t repeats : {1, 40, 340}) {
    const Spelling spelling = repeats == 40 ? dense : sparse;
    Values keys = spell(4000, spelling);
    for (std::size_t i = 0; i < repeats; ++i) keys[random() % 4000] = spelling(i % 3 == 0 ? 7 : i);
    keys[random() % 4000] = null;
    const Values operands = spell(30, dense);
    const Table build = key_table({int64s(keys), int64s(draw_from(operands, 4000, random))});
    const Table probe = key_table({int64s(draw({2500, repeats * 20, spelling}, random)),
                                   int64s(draw_from(operands, 2500, random))});
    expect_joins(probe, build, {.on = {"k0"}}, main_kinds);
    expect_joins(
        probe, build,
        {.on = {"k0"}, .where = {{"k1", Comparison::ge, "k1"}, {"k1", Comparison::le, "k1"}}},
        main_kinds);
  }
}

// Up to a limit, only the rows of repeated keys are grouped. The probe side favours those keys.
TEST_P(EveryPath, RepeatsAroundTheLimitOfRareOnes) {
  constexpr std::size_t rows = 600, limit = rows / rows_per_rare_repeat;
  constexpr JoinKind kinds[] = {inner, full};
  for (const std::size_t repeats : {limit, limit + 1}) {
    Values keys =
        spell(rows, [&](std::size_t row) { return dense(row < repeats ? 110 + row % 5 : row); });
    std::ranges::shuffle(keys, random);
    expect_joins(int64s(draw({200, 20, dense, 0.05, 105}, random)), int64s(keys), {}, kinds);
  }
}

// With many pairs for each probe row, the matched rows are found by their keys. Those of the other
// chunks are found by their pairs.
TEST_P(EveryPath, OuterJoinsWithManyPairsForEachRow) {
  constexpr std::size_t keys = 12, rows = 4 * most_marked_pairs * keys;
  constexpr JoinKind kinds[] = {left, right, full};
  for (const bool nulls_equal : {false, true}) {
    const auto side = [&](std::size_t first) {
      Values values = sorted(draw({rows, keys, dense, 0.05, first}, random));
      const Values rare = sorted(draw({rows / 2, rows, dense, 0, 2 * keys}, random));
      values.insert(std::ranges::find(values, null), rare.begin(), rare.end());
      return values;
    };
    Values a = side(0), b = side(3);
    for (int round = 0; round < 2; ++round) {
      expect_joins(make_chunks("l", a, random), make_chunks("l", b, random),
                   {.nulls_equal = nulls_equal}, kinds);
      std::ranges::shuffle(a, random);
      std::ranges::shuffle(b, random);
    }
  }
}

TEST_P(EveryPath, FewKeysThenManyFoolASample) {
  const Values right =
      spell(305'000, [](std::size_t row) { return sparse(row < 230'000 ? row % 3 : row); });
  const Values left = spell(40'000, [](std::size_t row) { return sparse(row * 8); });
  expect_joins(int64s(left), int64s(right), {}, main_kinds);
}

TEST_P(EveryPath, OneOutlierAmongDenseKeysFoolsASample) {
  Values keys = spell(70'000, dense);
  keys[54'321] = std::int64_t{1} << 33;
  keys[12'345] = null;
  expect_joins(int64s(Values(keys.begin() + 50'000, keys.end())), int64s(keys), {}, main_kinds);
}

}  // namespace
}  // namespace rabbet::test
