// Inputs that have broken other join engines. Each states its answer, so it tests the reference
// too.

#include <numeric>

#include "rabbet/rabbet.hpp"
#include "tests/cpp/support/every_path.hpp"
#include "tests/cpp/support/expected_join.hpp"
#include "tests/cpp/support/random_keys.hpp"

namespace rabbet::test {
namespace {

using enum JoinKind;

ReferenceJoin reference(const Input& left, const Input& right,
                        const JoinOptions& options = {.on = {"key"}}) {
  return {left.table(), right.table(), options};
}

RowPairs diagonal(std::size_t rows) {
  RowPairs pairs;
  for (RowId row = 0; row < rows; ++row) pairs.emplace_back(row, row);
  return pairs;
}

Table numbered_copies(std::size_t rows) {
  return with_row_numbers(key_table({int64s(Values(rows, 7))}), "n");
}

// An equality would become part of the key, and no pair would be filtered.
const JoinOptions equal_numbers = {
    .on = {"k0"}, .where = {{"n", Comparison::le, "n"}, {"n", Comparison::ge, "n"}}};

TEST_P(EveryPath, AMismatchInOneColumnBeatsANullInAnother) {
  const Table left = key_table({int64s({5, 5, 7}), int64s({6, 8, 7})});
  const Table right = key_table({int64s({null, 7}), int64s({8, 7})});
  EXPECT_EQ(reference(left, right, {.on = {"k0", "k1"}}).marks(), (Values{0, null, 1}));
  expect_joins(left, right);
}

TEST_P(EveryPath, NotInIsNotAnAntiJoin) {
  const Array left = int64s({4, 5, null});
  const Array right = int64s({5, null});
  EXPECT_EQ(reference(left, right).marks(), (Values{null, 1, null}));
  EXPECT_EQ(reference(left, right).rows(anti), (RowPairs{{0, no_row}, {2, no_row}}));
  EXPECT_EQ(reference(left, right).rows(not_in), RowPairs{});
  expect_joins(left, right);
}

TEST_P(EveryPath, AnEmptyTableIsNotAnEmptyInput) {
  const Array left = int64s({3, null});
  EXPECT_EQ(reference(left, int64s({})).marks(), (Values{0, 0}));
  EXPECT_EQ(reference(left, int64s({null, null})).marks(), (Values{null, null}));
  expect_joins(left, int64s({}));
  expect_joins(left, int64s({null, null}));
}

TEST_P(EveryPath, CorrelatedNotInTracksNullsByGroup) {
  const Table left = key_table({int64s({null, null, 4}), int64s({1, 2, 3})});
  const Table right = key_table({int64s({9, 8, null}), int64s({1, 3, 4})});
  const JoinOptions options = {.on = {"k0"}, .where = {{"k1", Comparison::eq, "k1"}}};
  EXPECT_EQ(reference(left, right, options).rows(not_in), (RowPairs{{1, no_row}, {2, no_row}}));
  expect_joins(left, right, options);
}

TEST_P(EveryPath, CountsPass32Bits) {
  for (const auto& sizes : {std::pair{50'000, 2'500'000'000}, {65'536, 4'294'967'296}}) {
    const std::vector<std::int64_t> keys(sizes.first, 7);
    for (const JoinKind how : {inner, full}) {
      for_each_plan(keys, keys, {.on = {"key"}, .how = how}, [&](const JoinOptions& options) {
        EXPECT_EQ(join_size(keys, keys, options), static_cast<std::uint64_t>(sizes.second));
      });
    }
  }
}

TEST_P(EveryPath, WhereFiltersAQuadraticNumberOfPairs) {
  const Table table = numbered_copies(400);
  EXPECT_EQ(reference(table, table, equal_numbers).rows(full), diagonal(400));
  expect_joins(table, table, equal_numbers);
  expect_joins(table, table, {.on = {"k0"}, .where = {{"n", Comparison::eq, "n"}}});
}

// A table that gave each duplicate a slot would take minutes here.
TEST_P(EveryPath, OneKeyFillsASideAndMatchesNothing) {
  std::vector<std::int64_t> others(500'000);
  std::iota(others.begin(), others.end(), 4);
  const std::vector<std::int64_t> copies(500'000, 3);
  for (const JoinKind how : {inner, semi}) {
    for_each_plan(others, copies, {.on = {"key"}, .how = how}, [&](const JoinOptions& options) {
      EXPECT_EQ(join(others, copies, options).rows(), 0U);
    });
  }
}

TEST_P(EveryPath, KeysThatAreAllNull) {
  const Array nulls = int64s(Values(200'000, null));
  EXPECT_EQ(join_size(nulls, nulls), 0U);
  EXPECT_EQ(join_size(nulls, nulls, {.how = full}), 400'000U);
  EXPECT_EQ(join_size(nulls, nulls, {.nulls_equal = true}), 40'000'000'000U);
  constexpr JoinKind kinds[] = {inner, full, not_in};
  expect_joins(nulls, nulls, {}, kinds);
}

TEST_P(EveryPath, ARangeOfKeysThatOverflows) {
  const Array extremes = int64s({INT64_MIN, 0, INT64_MAX});
  EXPECT_EQ(reference(extremes, extremes).rows(full), diagonal(3));
  expect_joins(extremes, extremes);

  const Array left = int64s({INT64_MIN, (std::int64_t{1} << 32) + 10, 11});
  const Array right = int64s({10, 11});
  EXPECT_EQ(reference(left, right).rows(inner), (RowPairs{{2, 1}}));
  expect_joins(left, right);
}

TEST_P(EveryPath, NoKeyIsReserved) {
  const Values keys = {0, -1, -2, INT64_MIN, INT64_MAX};
  EXPECT_EQ(reference(int64s(keys), int64s(keys)).rows(full), diagonal(5));
  expect_joins(int64s(keys), int64s(keys));
  // Absent, such a key must not match an empty slot either.
  expect_joins(int64s(keys), int64s({sparse(1), sparse(2), 5}));
  expect_joins(make_array("i", {0, -1, -2, INT32_MIN, INT32_MAX}), make_array("i", {5, 1 << 30}));
}

TEST_P(EveryPath, EmptySides) {
  const Array two = int64s({8, null});
  const Array none = int64s({});
  for (const JoinKind how : every_kind) {
    const bool keeps_left = how != inner && how != right && how != semi;
    EXPECT_EQ(reference(two, none).rows(how).size(), keeps_left ? 2U : 0U);
    EXPECT_EQ(reference(none, two).rows(how).size(), how == right || how == full ? 2U : 0U);
  }
  for (const Column& empty : {Column(none), Column(none.type, {})}) {
    expect_joins(two, empty);
    expect_joins(empty, two);
    expect_joins(empty, empty);
  }
}

TEST_P(EveryPath, DISABLED_SlowWhereFiltersMoreThan31BitsOfPairs) {
  const Table table = numbered_copies(50'000);
  JoinOptions options = equal_numbers;
  // Every table hands its pairs to the same filter, and a run takes many seconds.
  for (const Side build : {Side::left, Side::right}) {
    options.hints = {.backend = GetParam().backend, .build = build};
    const JoinIndices rows = join_indices(table, table, options);
    EXPECT_TRUE(same_pairs(rows.left, rows.right, diagonal(50'000), Order::any));
  }
}

TEST_P(EveryPath, DISABLED_SlowKeysPass4GiB) {
  constexpr std::int64_t length = 1 << 20;
  constexpr std::int64_t rows = 4200;
  std::string text(rows * length, 'a');
  std::vector<std::int64_t> offsets = {0};
  for (std::int64_t row = 0; row < rows; ++row) {
    offsets.push_back(offsets.back() + length);
    text.replace(offsets.back() - 4, 4, std::to_string(1000 + row));
  }
  const Array right{make_type("U"), rows, 0, {nullptr, offsets.data(), text.data()}};
  const Column left(right.type, {right.slice(0, 1), right.slice(rows - 1, 1)});
  for_each_plan(left, right, {.on = {"key"}}, [&](const JoinOptions& options) {
    const JoinIndices found = join_indices(left, right, options);
    EXPECT_TRUE(same_pairs(found.left, found.right, {{0, 0}, {1, rows - 1}}, Order::any));
  });
}

TEST_P(EveryPath, DISABLED_SlowOutputStringsPass2GiB) {
  const std::string text = std::string((1 << 20) - 1, 'a') + 'z';
  const Table left = key_table({int64s({1}), make_array("u", {text})});
  const Table right = key_table({int64s(Values(2100, 1))});
  for_each_plan(left, right, {.on = {"k0"}}, [&](const JoinOptions& options) {
    const Column strings = join(left, right, options).column("k1");
    EXPECT_EQ(strings.type->id, TypeId::string);
    EXPECT_EQ(strings.rows(), 2100U);
    EXPECT_GT(strings.chunks.size(), 1U);
    for (const Array& chunk : strings.chunks) {
      for (std::size_t row = 0; row < chunk.length; ++row) ASSERT_TRUE(chunk.bytes(row) == text);
    }
  });
}

}  // namespace
}  // namespace rabbet::test
