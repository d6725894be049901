#include <algorithm>
#include <numeric>

#include "rabbet/kernels.hpp"
#include "tests/cpp/support/errors.hpp"
#include "tests/cpp/support/every_path.hpp"
#include "tests/cpp/support/random_keys.hpp"

namespace rabbet::test {
namespace {

std::vector<RowId> random_rows(std::size_t count, std::size_t source_rows, Random& random) {
  const bool with_misses = random() % 2 == 0;
  std::vector<RowId> rows(count);
  for (RowId& row : rows) row = with_misses && random() % 8 == 0 ? no_row : random() % source_rows;
  if (random() % 3 == 0) std::ranges::sort(rows);
  return rows;
}

Values taken(const Values& source, const std::vector<RowId>& rows) {
  return spell(rows.size(),
               [&](std::size_t i) { return rows[i] == no_row ? null : source[rows[i]]; });
}

TEST_P(EveryPath, GatherOfEveryFlatLayout) {
  const Spelling bit = [](std::uint64_t number) { return number % 2; };
  const std::pair<const char*, Spelling> types[] = {
      {"b", bit},      {"c", dense},    {"s", dense},     {"f", dense},      {"l", sparse},
      {"u", any_text}, {"U", any_text}, {"vu", any_text}, {"d:38,0", dense}, {"c/u", any_text}};
  for (const auto& [format, spelling] : types) {
    for (const std::size_t count : boundary_sizes) {
      SCOPED_TRACE(std::to_string(count) + " rows of " + format);
      const Values values = draw({150, 100, spelling, random() % 2 * 0.2}, random);
      const Column source = make_chunks(format, values, random);
      const std::vector<RowId> rows = random_rows(count, values.size(), random);
      const Values expected = taken(values, rows);
      for_each_machine(count, [&](const RunOptions& options) {
        const Column result = gather(source, rows, options);
        EXPECT_TRUE(same_type(*result.type, *source.type));
        EXPECT_EQ(values_of(result), expected);
      });
    }
  }
}

TEST_P(EveryPath, GatherOfATableOverManyBatches) {
  const Values numbers = draw({5000, 5000, sparse, 0.1}, random);
  const Values texts = draw({5000, 5000, short_text}, random);
  const Table source =
      key_table({make_chunks("l", numbers, random), make_chunks("u", texts, random)});
  const std::vector<RowId> rows = random_rows(140'000, source.rows(), random);
  for_each_machine(rows.size(), [&](const RunOptions& options) {
    const Table result = gather(source, rows, options);
    EXPECT_TRUE(values_of(result.column("k0")) == taken(numbers, rows));
    EXPECT_TRUE(values_of(result.column("k1")) == taken(texts, rows));
  });
}

TEST(Gather, WritesALargeResultWhole) {
  Random random(1);
  for (const std::size_t source_rows : {1000, 200'000}) {
    std::vector<std::int64_t> source(source_rows);
    std::iota(source.begin(), source.end(), -5);
    for (const bool with_misses : {false, true}) {
      std::vector<RowId> rows(500'003);
      for (RowId& row : rows)
        row = with_misses && random() % 8 == 0 ? no_row : random() % source_rows;
      std::size_t i = 0;
      std::size_t wrong = 0;
      for (const Array& chunk :
           gather(Column(source), rows, {.resources = {.threads = 1}}).chunks) {
        for (std::size_t row = 0; row < chunk.length; ++row, ++i) {
          wrong += rows[i] == no_row ? !chunk.is_null(row)
                                     : chunk.values<std::int64_t>()[row] != source[rows[i]];
        }
      }
      EXPECT_EQ(i, rows.size());
      EXPECT_EQ(wrong, 0);
    }
  }
}

TEST(Gather, GivesNullsFromAnEmptySource) {
  const std::vector<RowId> rows = {no_row, no_row};
  for (const char* format : {"l", "b", "u", "vu", "c/u"}) {
    EXPECT_EQ(values_of(gather(Column(type_from(format), {}), rows)), (Values{null, null}));
  }
}

TEST(Gather, RefusesARowThatTheSourceLacks) {
  const std::vector<RowId> rows = {0, 77};
  EXPECT_TRUE(throws<ValueError>([&] { gather(Column(int64s(Values(77, 1))), rows); }, {"77"}));
}

}  // namespace
}  // namespace rabbet::test
