// Whatever goes wrong, the error is clear, nothing is left behind and the next call works.

#include <gtest/gtest.h>
#include <sys/stat.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "rabbet/rabbet.hpp"
#include "tests/cpp/support/arrays.hpp"
#include "tests/cpp/support/errors.hpp"
#include "tests/cpp/support/faults.hpp"
#include "tests/cpp/support/streams.hpp"

namespace rabbet::test {
namespace {

Table keys(std::size_t first, std::size_t count) {
  return key_table({numbers(count, [&](std::size_t i) { return (first + i) * 7919; })});
}

class SpillFailure : public testing::Test {
 protected:
  void TearDown() override { expect_nothing_left(); }

  void expect_nothing_left() const {
    EXPECT_TRUE(folder.empty());
    EXPECT_EQ(open_descriptors(), descriptors);
    EXPECT_EQ(budget->used(), 0U);
  }

  BatchStream start(std::size_t rows = 5000) const {
    return join_batches(generated(rows, 100, keys), generated(rows, 100, keys), options);
  }

  /// Fails each call of one kind in turn. The join must give the right rows, or throw `Failure`.
  template <class Failure>
  void expect_at_every_call(Fault fault, std::size_t least_failures) {
    constexpr std::size_t rows = 420;
    const Table left = keys(0, rows);
    const Table right = keys(rows / 2, rows);
    options.how = JoinKind::full;
    options.order = Order::left;
    const auto run = [&] {
      std::int64_t next = 0;
      BatchStream stream = join_batches(BatchStream::of(left), BatchStream::of(right), options);
      while (const std::optional<Batch> batch = stream.next()) {
        for (const auto key : batch->columns[0].values<std::int64_t>()) next += key == next * 7919;
      }
      return next;
    };
    run();
    std::size_t failures = 0;
    for (std::size_t skipped = 0, struck = 1; struck && !HasFailure(); ++skipped) {
      const std::ptrdiff_t blocks = live_blocks();
      std::optional<std::int64_t> rows_in_order;
      try {
        const Injection injection(fault, skipped);
        rows_in_order = run();
        struck = injection.struck();
      } catch (const Failure&) {
        ++failures;
      }
      ASSERT_EQ(live_blocks(), blocks) << "after call " << skipped;
      ASSERT_EQ(rows_in_order.value_or(rows / 2 * 3), rows / 2 * 3) << "after call " << skipped;
      expect_nothing_left();
    }
    EXPECT_GE(failures, least_failures);
  }

  ScratchFolder folder;
  std::size_t descriptors = open_descriptors();
  std::shared_ptr<MemoryBudget> budget = std::make_shared<MemoryBudget>(mebibyte);
  JoinOptions options{
      .on = {"k0"},
      .resources = {.memory_limit = 32 * kibibyte, .budget = budget, .spill_dir = folder.path()}};
};

TEST_F(SpillFailure, AtEveryAllocation) {
  expect_at_every_call<std::bad_alloc>(Fault::bad_alloc, 500);
}
TEST_F(SpillFailure, AtEveryChargeToTheBudget) {
  expect_at_every_call<MemoryError>(Fault::limit_reached, 500);
}
TEST_F(SpillFailure, AtEveryWrite) { expect_at_every_call<IoError>(Fault::full_disk, 10); }
TEST_F(SpillFailure, AtEveryRead) { expect_at_every_call<IoError>(Fault::early_end, 10); }
TEST_F(SpillFailure, AShortWriteIsCompleted) {
  expect_at_every_call<Cancelled>(Fault::short_write, 0);
}

TEST_F(SpillFailure, MessagesNameTheFolderAndTheCause) {
  {
    const Injection injection(Fault::full_disk, 3);
    BatchStream stream = start();
    for (int again = 0; again < 2; ++again) {
      EXPECT_TRUE(throws<IoError>([&] { stream.collect(); }, {folder.path(), "No space left"}));
    }
    expect_nothing_left();
  }
  options.resources.spill_dir = folder.path() + "/absent";
  EXPECT_TRUE(throws<IoError>([&] { start().collect(); }, {"absent", "No such file", "spill_dir"}));
  options.resources.memory_limit = 1000;
  EXPECT_TRUE(throws<MemoryError>([&] { start(); }, {"1000 B", "32"}));
}

TEST_F(SpillFailure, AnInputThatThrowsOrLies) {
  const auto after_spilling = [&](const std::function<Table()>& odd) {
    const auto make = [&](std::size_t first, std::size_t count) {
      return first < 3000 ? keys(first, count) : odd();
    };
    join_batches(generated(5000, 1000, make), generated(5000, 1000, keys), options).collect();
  };
  EXPECT_TRUE(throws<std::logic_error>(
      [&] { after_spilling([]() -> Table { throw std::logic_error("batch 3"); }); }, {"batch 3"}));
  EXPECT_TRUE(
      throws<TypeError>([&] { after_spilling([] { return key_table({make_array("u", {"a"})}); }); },
                        {"'k0'", "string"}));
  EXPECT_TRUE(throws<ValueError>(
      [&] { after_spilling([] { return with_row_numbers(keys(0, 1), "n"); }); }, {"2 columns"}));
}

TEST_F(SpillFailure, FilesAreFewPrivateAndNamelessAndGoWithTheStream) {
  BatchStream stream = start();
  ASSERT_TRUE(stream.next());
  EXPECT_TRUE(folder.empty());
  std::size_t files = 0;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    if (!std::filesystem::read_symlink(entry).string().starts_with(folder.path())) continue;
    struct stat status {};
    ASSERT_EQ(stat(entry.path().c_str(), &status), 0);
    EXPECT_EQ(status.st_mode & 0777, 0600U);
    EXPECT_EQ(status.st_nlink, 0U);
    ++files;
  }
  EXPECT_EQ(files, 1U);
}

TEST_F(SpillFailure, AStopTokenEndsAnEndlessJoin) {
  std::stop_source source;
  options.resources.stop = source.get_token();
  std::size_t read_after_stop = 0;
  const auto make = [&](std::size_t first, std::size_t count) {
    read_after_stop += source.stop_requested() ? 1 : 0;
    if (first == 5000) source.request_stop();
    return keys(first, count);
  };
  EXPECT_TRUE(throws<Cancelled>([&] {
    join_batches(generated(SIZE_MAX, 100, make), generated(SIZE_MAX, 100, keys), options).next();
  }));
  EXPECT_EQ(read_after_stop, 0U);
}

TEST_F(SpillFailure, ProgressComesOnTheCallersThreadAndMayThrow) {
  std::vector<Progress> reports;
  options.resources.on_progress = [&, caller = std::this_thread::get_id()](const Progress& now) {
    EXPECT_EQ(std::this_thread::get_id(), caller);
    reports.push_back(now);
  };
  const auto slow = [](std::size_t first, std::size_t count) {
    if (first == 2000) std::this_thread::sleep_for(std::chrono::milliseconds(60));
    return keys(first, count);
  };
  count_rows(join_batches(generated(5000, 100, slow), generated(5000, 100, keys), options));
  ASSERT_GE(reports.size(), 2U);
  EXPECT_FALSE(reports.front().total);
  EXPECT_TRUE(std::ranges::is_sorted(reports, {}, &Progress::done));
  EXPECT_TRUE(reports.back().finished && reports.back().total == reports.back().done);
  EXPECT_GT(reports.back().spilled_bytes, 0U);

  // Testing these 10^12 pairs would take an hour, on every thread.
  const Table copies =
      with_row_numbers(key_table({numbers(1'000'000, [](auto) { return 7; })}), "n");
  JoinOptions endless{.on = {"k0"}, .where = {{"n", Comparison::lt, "n"}}};
  endless.resources.on_progress = [](const Progress& now) {
    EXPECT_EQ(now.total, 2'000'000U);
    throw std::logic_error("enough");
  };
  EXPECT_TRUE(throws<std::logic_error>([&] { join_size(copies, copies, endless); }, {"enough"}));
}

}  // namespace
}  // namespace rabbet::test
