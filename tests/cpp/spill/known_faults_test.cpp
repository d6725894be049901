// Inputs that have broken other engines once they spilled.

#include <gtest/gtest.h>

#include "core/footprint.hpp"
#include "rabbet/rabbet.hpp"
#include "tests/cpp/support/expected_join.hpp"
#include "tests/cpp/support/random_keys.hpp"
#include "tests/cpp/support/streams.hpp"

namespace rabbet::test {
namespace {

using enum JoinKind;

Table counting(std::size_t rows) {
  return key_table({numbers(rows, [](std::size_t row) { return row; })});
}

TEST(SpillFaults, ABloomFilterSeesEveryPartition) {
  for (const JoinKind how : {inner, semi}) {
    JoinOptions options{.on = {"k0"}, .how = how, .hints = {.bloom_filter = true}};
    options.resources.memory_limit = 64 * kibibyte;
    const Result result = join(counting(10'000), counting(10'000), options);
    EXPECT_EQ(result.rows(), 10'000U);
    EXPECT_GE(partition_levels(result.profile()), 2);
  }
}

TEST(SpillFaults, ANullInOnePartitionMakesEveryMissUnknown) {
  const Table right = key_table({int64s({0, null})});
  JoinOptions options{.on = {"k0"}, .how = mark, .hints = {.strategy = Strategy::partitioned}};
  Values expected(1000);
  expected[0] = 1;
  EXPECT_EQ(values_of(join_batches(counting(1000), right, options).collect().column("mark")),
            expected);
  options.how = not_in;
  EXPECT_EQ(count_rows(join_batches(in_batches(counting(1000), 10), right, options)), 0U);
}

TEST(SpillFaults, AProbeBatchIsResumedAcrossOutputBatches) {
  const Table a = with_row_numbers(key_table({int64s({1, 1, 1, 2})}), "a");
  const Table b = with_row_numbers(key_table({int64s({1, 1, 1, 3})}), "b");
  JoinOptions options{.on = {"k0"}, .how = full, .hints = {.strategy = Strategy::partitioned}};
  const Table result = drain(join_batches(in_batches(a, 3), in_batches(b, 3), options, 2), 2);
  EXPECT_TRUE(same_pairs(row_numbers(result.column("a")), row_numbers(result.column("b")),
                         ReferenceJoin(a, b, options).rows(full), Order::any));
  EXPECT_EQ(result.rows(), 11U);
  options.how = semi;
  EXPECT_EQ(drain(join_batches(in_batches(b, 3), in_batches(a, 3), options, 2), 2).rows(), 3U);
}

TEST(SpillFaults, OneKeyOrKeptNullsDoNotRecurseForEver) {
  constexpr std::size_t rows = 100'000;
  const Array payload = make_array("u", Values(500, std::string(100, 'x')));
  const auto side = [&](const std::function<Array(std::size_t, std::size_t)>& keys) {
    return generated(rows, 500, [=](std::size_t first, std::size_t count) {
      return Table::of({{"k", keys(first, count)}, {"payload", payload.slice(0, count)}});
    });
  };
  const auto rising = [](std::size_t first, std::size_t count) {
    return numbers(count, [&](std::size_t i) { return 5 + first + i; });
  };
  const auto fives = [](std::size_t, std::size_t count) {
    return numbers(count, [](auto) { return 5; });
  };
  const auto nulls = [](std::size_t, std::size_t count) { return int64s(Values(count)); };
  JoinOptions options{.on = {"k"}, .resources = {.memory_limit = mebibyte}};
  options.resources.on_plan = [](const Plan& plan) { EXPECT_LE(partition_levels(plan), 4); };
  EXPECT_EQ(count_rows(join_batches(side(rising), side(fives), options)), rows);
  options.how = right;
  EXPECT_EQ(count_rows(join_batches(side(rising), side(nulls), options)), rows);
}

TEST(SpillFaults, ABillionMatchesComeABatchAtATime) {
  const Table copies = key_table({numbers(40'000, [](auto) { return 7; })});
  JoinOptions options{.on = {"k0"}, .resources = {.memory_limit = 4 * mebibyte}};
  BatchStream stream = join_batches(copies, copies, options, 1000);
  for (int i = 0; i < 100; ++i) ASSERT_EQ(stream.next()->rows, 1000U);
  options.resources.memory_limit = 256 * kibibyte;
  EXPECT_EQ(join_size(copies, copies, options), 1'600'000'000U);
}

TEST(SpillFaults, AFewWideRowsMakeSmallBatches) {
  Values texts(5000, "");
  texts[77] = std::string(100'000, 'x');
  const Table left = with_column(counting(5000), "text", make_array("u", texts));
  const Table right = key_table({numbers(1000, [](auto) { return 77; })});
  BatchStream stream =
      join_batches(left, right, {.on = {"k0"}, .resources = {.memory_limit = 2 * mebibyte}});
  std::size_t rows = 0;
  while (const auto batch = stream.next()) {
    ASSERT_LE(footprint(*batch), mebibyte / 2);
    rows += batch->rows;
  }
  EXPECT_EQ(rows, 1000U);
}

TEST(SpillFaults, ABatchOfViewsCarriesOnlyItsOwnBytes) {
  const Table views =
      with_column(counting(2000), "text", make_array("vu", Values(2000, std::string(40, 'x'))));
  BatchStream stream = in_batches(views, 1);
  for (int joins = 0; joins < 5; ++joins)
    stream = join_batches(std::move(stream), counting(2000), {.on = {"k0"}}, 10);
  const Table result = drain(std::move(stream), 10);
  EXPECT_EQ(result.rows(), 2000U);
  for (const Array& chunk : result.column("text").chunks) {
    ASSERT_EQ(chunk.buffers.size(), 4U);
    ASSERT_EQ(*static_cast<const std::size_t*>(chunk.buffers[3]), 40 * chunk.length);
  }
}

}  // namespace
}  // namespace rabbet::test
