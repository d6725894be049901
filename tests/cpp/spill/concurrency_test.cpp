// Calls that run at once. `./dev races` runs these under ThreadSanitizer.

#include <gtest/gtest.h>

#include <thread>

#include "rabbet/rabbet.hpp"
#include "tests/cpp/support/arrays.hpp"
#include "tests/cpp/support/streams.hpp"

namespace rabbet::test {
namespace {

constexpr std::size_t rows = 120'000;

Table keys(std::size_t first, std::size_t count) {
  return key_table({numbers(count, [&](std::size_t i) { return (first + i) / 2 * 7919; })});
}

void on_threads(std::size_t count, const std::function<void(std::size_t)>& run) {
  std::vector<std::jthread> threads;
  for (std::size_t i = 0; i < count; ++i) threads.emplace_back([&, i] { EXPECT_NO_THROW(run(i)); });
}

/// One operation of each kind. Those with 8 MiB use several threads, and spill.
void run_one(std::size_t which, const Table& table, const Resources& resources) {
  JoinOptions options{.on = {"k0"}, .resources = resources};
  switch (which % 6) {
    case 0: EXPECT_EQ(join(table, table, options).rows(), 2 * rows); break;
    case 1:
      options.how = JoinKind::full;
      options.order = Order::left;
      EXPECT_EQ(
          count_rows(join_batches(in_batches(table, 5000), generated(rows, 5000, keys), options)),
          2 * rows);
      break;
    case 2:
      options.how = JoinKind::not_in;
      EXPECT_EQ(join(table, table.slice(0, rows / 2), options).rows(), rows / 2);
      break;
    case 3: EXPECT_EQ(distinct(table, {}, {.resources = resources}).rows(), rows / 2); break;
    case 4:
      EXPECT_EQ(count_rows(aggregate_batches(in_batches(table, 5000), {"k0"}, {{"n"}},
                                             {.resources = resources})),
                rows / 2);
      break;
    default: EXPECT_EQ(intersect(table, table, true, {.resources = resources}).rows(), rows);
  }
}

TEST(ConcurrentCalls, EachWithALimitOfItsOwn) {
  const Table table = keys(0, rows);
  const Resources resources{.memory_limit = 8 * mebibyte, .on_progress = [](const Progress&) {}};
  on_threads(6, [&](std::size_t i) { run_one(i, table, resources); });
}

TEST(ConcurrentCalls, ShareOneBudget) {
  const Table table = keys(0, rows);
  const auto budget = std::make_shared<MemoryBudget>(6 * mebibyte);
  on_threads(6, [&](std::size_t i) { run_one(i, table, {.budget = budget}); });
  EXPECT_EQ(budget->used(), 0U);
  EXPECT_GT(budget->peak(), mebibyte);
}

TEST(ConcurrentCalls, PausedStreamsLeaveRoomForOthers) {
  const Table table = keys(0, 4000);
  const JoinOptions options{.on = {"k0"},
                            .resources = {.budget = std::make_shared<MemoryBudget>(8 * mebibyte)}};
  std::vector<BatchStream> streams;
  for (int i = 0; i < 8; ++i) {
    ASSERT_EQ(streams.emplace_back(join_batches(table, table, options, 1)).next()->rows, 1U);
  }
  EXPECT_EQ(join_size(table, table, options), 8000U);
  on_threads(8, [&](std::size_t i) { EXPECT_EQ(count_rows(streams[i]), 7999U); });
  EXPECT_EQ(options.resources.budget->used(), 0U);
}

TEST(ConcurrentCalls, ThreadsTakeTurnsOnOneStream) {
  const JoinOptions options{.on = {"k0"}, .resources = {.memory_limit = 8 * mebibyte}};
  const BatchStream stream =
      join_batches(generated(rows, 5000, keys), generated(rows, 5000, keys), options, 1000);
  std::atomic<std::size_t> total = 0;
  on_threads(3, [&](std::size_t) { total += count_rows(stream); });
  EXPECT_EQ(total, 2 * rows);
}

}  // namespace
}  // namespace rabbet::test
