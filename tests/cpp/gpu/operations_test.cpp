// Operations on data that is on the device, against the same calls on the CPU. The differential
// tests give these operations host data.

#include <algorithm>

#include "tests/cpp/gpu/device.hpp"
#include "tests/cpp/support/random_keys.hpp"

namespace rabbet::test {
namespace {

class DeviceOperations : public Device {
 protected:
  /// `operation` must give its rows in a fixed order.
  void expect_same(const std::function<Table(const Table&)>& operation) {
    const Table result = operation(there(table_));
    EXPECT_EQ(location_of(result), Location::device);
    EXPECT_EQ(rows_of(copy_to(Location::host, result)), rows_of(operation(table_)));
  }

  static constexpr std::size_t rows = 40'000;
  const Table table_ =
      Table::of({{"id", make_chunks("l", draw({rows, 30, sparse, 0.05}, random), random)},
                 {"name", make_array("s/u", draw({rows, 200, any_text, 0.05}, random))},
                 {"amount", make_array("d:20,2", draw({rows, 9000, dense, 0.2}, random))}});
};

TEST_F(DeviceOperations, Aggregates) {
  using enum AggregateFunction;
  const std::vector<Aggregate> wanted = {{"n", count},
                                         {"kinds", count_distinct, "name"},
                                         {"total", sum, "amount"},
                                         {"mean", avg, "amount"},
                                         {"first", min, "name"},
                                         {"most", max, "amount"}};
  expect_same([&](const Table& table) { return aggregate(table, {"id"}, wanted); });
  expect_same([&](const Table& table) { return aggregate(table, {}, wanted); });
}

TEST_F(DeviceOperations, TopRowsWithAndWithoutAPivot) {
  for (const std::size_t k : {10, 30'000}) {
    expect_same([&](const Table& table) { return top_k(table, {{"amount", true}, {"name"}}, k); });
  }
}

TEST_F(DeviceOperations, SetOperations) {
  for (const auto operation :
       {SetOperation::unite, SetOperation::intersect, SetOperation::difference}) {
    for (const bool all : {false, true}) {
      expect_same([&](const Table& table) {
        return set_operation(operation, table.slice(0, 900), table.slice(700, 500), all);
      });
    }
  }
}

TEST_F(DeviceOperations, AnyAndAll) {
  expect_same([](const Table& table) {
    const Column amounts = table.slice(0, 300).column("amount");
    return Table::of({{"any", compare_any(amounts, Comparison::lt, int64s({10, 40}))},
                      {"all", compare_all(amounts, Comparison::ne, amounts)}});
  });
}

TEST_F(DeviceOperations, SpillToTheHostBeyondTheDevicesLimit) {
  const Table table = with_row_numbers(table_.slice(0, 5000), "row");
  const Resources limited{.spill_dir = "/nowhere", .device_memory_limit = 100'000};
  const JoinOptions options{.on = {"amount"}, .how = JoinKind::full, .order = Order::left};
  const std::vector<Aggregate> counts = {{"n", AggregateFunction::count_distinct, "name"}};
  for (const Table& input : {table, there(table)}) {
    JoinOptions on_gpu = options;
    on_gpu.hints.backend = Backend::cuda;
    on_gpu.resources = limited;
    const Result joined = join(input, input.slice(500, 4000), on_gpu);
    EXPECT_EQ(joined.profile().strategy, Strategy::partitioned);
    EXPECT_EQ(joined.profile().spilled_bytes, 0U);
    EXPECT_EQ(location_of(joined), location_of(input));
    EXPECT_EQ(rows_of(copy_to(Location::host, joined)),
              rows_of(join(table, table.slice(500, 4000), options)));
    const Result grouped = aggregate(input, {"amount"}, counts, {on_gpu.hints, limited});
    EXPECT_EQ(rows_of(copy_to(Location::host, grouped)),
              rows_of(aggregate(table, {"amount"}, counts)));
  }
}

TEST_F(DeviceOperations, SpillToDiskBeyondTheHostsLimit) {
  const Table table = table_.slice(0, 5000);
  JoinOptions options{.on = {"amount"}, .order = Order::left};
  const auto expected = rows_of(join(table, table, options));
  const auto disk_bytes = [&](std::size_t memory_limit) {
    options.resources = {.memory_limit = memory_limit, .device_memory_limit = 100'000};
    const Result joined = join(there(table), table, options);
    EXPECT_EQ(rows_of(copy_to(Location::host, joined)), expected);
    return joined.profile().spilled_bytes;
  };
  const std::size_t some = disk_bytes(160'000);
  EXPECT_GT(some, 0U);
  EXPECT_GT(disk_bytes(100'000), some);
  EXPECT_EQ(disk_bytes(10'000'000), 0U);
}

TEST_F(DeviceOperations, TheHostsLimitDoesNotBindADeviceThatHasItsOwn) {
  const Table keys = there(table_.column("amount"));
  const Resources limits{.memory_limit = 64'000, .device_memory_limit = 100'000'000};
  const Plan plan = distinct(keys, {}, {.resources = limits}).profile();
  EXPECT_GT(plan.peak_bytes, 64'000U);
  EXPECT_EQ(plan.spilled_bytes, 0U);
}

TEST_F(DeviceOperations, SweepComparesResultsOnTheDevice) {
  const Table table = there(table_.slice(0, 300));
  for (const JoinKind how : {JoinKind::inner, JoinKind::mark}) {
    EXPECT_GT(sweep(table, table, {.on = {"amount"}, .how = how}, {.repeats = 1}).size(), 1U);
  }
}

TEST_F(DeviceOperations, AHashTablesSizeFollowsItsKeys) {
  for (const std::size_t rare_rows : {0, 150, 700}) {
    const Array keys = int64s(spell(rows, [&](std::size_t row) {
      return sparse(row % (rows / (rare_rows + 1)) == 0 ? 20 + row : row % 20);
    }));
    const BuildOptions options{.keys_only = true, .hints = {.strategy = Strategy::hash}};
    const JoinTable table(there(keys), options);
    EXPECT_LE(table.bytes(), 600 * (20 + rare_rows));
    const Array probe = int64s(spell(2 * rows, sparse));
    EXPECT_TRUE(
        std::ranges::equal(table.contains(probe), JoinTable(keys, options).contains(probe)));
    const RunOptions hashing{options.hints};
    EXPECT_TRUE(std::ranges::equal(copy_to(Location::host, distinct_rows(there(keys), hashing)),
                                   distinct_rows(keys)));
  }
}

TEST_F(DeviceOperations, MergesSidesThatRunInDifferentDirections) {
  const auto sorted = [&](std::size_t first, bool by_id, bool by_name) {
    return with_row_numbers(
        top_k(table_.slice(first, 1500), {{"id", by_id}, {"name", by_name}}, 1500), "row");
  };
  for (int way = 0; way < 8; ++way) {
    const Table left = sorted(0, false, (way & 1) != 0);
    const Table right = sorted(1000, (way & 2) != 0, (way & 4) != 0);
    JoinOptions options{.on = {"id", "name"},
                        .how = JoinKind::full,
                        .nulls_equal = way % 3 == 0,
                        .order = Order::left};
    const Result expected = join(left, right, options);
    options.hints.strategy = Strategy::merge;
    EXPECT_EQ(rows_of(join(left, there(right), options)), rows_of(expected));
  }
}

TEST_F(DeviceOperations, IndexSearches) {
  const auto index = [](const Table& table) {
    return Index(table.slice(0, 2000), {"id", "name"}, {.kind = IndexKind::sorted});
  };
  const Array ids = int64s({sparse(3), null, sparse(99), sparse(7)});
  expect_same([&](const Table& table) { return index(table).lookup(ids); });
  expect_same([&](const Table& table) { return index(table).lookup(table.slice(5, 50)); });
  expect_same([&](const Table& table) { return index(table).range(ids, std::nullopt); });
}

}  // namespace
}  // namespace rabbet::test
