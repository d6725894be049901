// Which backend a call takes, what crosses its boundary, and how it fails.

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>

#include "tests/cpp/gpu/device.hpp"
#include "tests/cpp/support/errors.hpp"
#include "tests/cpp/support/layouts.hpp"
#include "tests/cpp/support/random_keys.hpp"

namespace rabbet::test {
namespace {

TEST(NoDevice, EveryWayInSaysWhy) {
  const BackendStatus status = backends().back();
  if (status.available) GTEST_SKIP() << "there is a device";
  const std::int64_t nowhere = 0;
  const Array keys = int64s({1});
  EXPECT_TRUE(throws<ValueError>(
      [&] { join_size(keys, keys, {.hints = {.backend = Backend::cuda}}); }, {status.detail}));
  EXPECT_TRUE(
      throws<ValueError>([&] { join_size(keys, on_device(&nowhere, 1)); }, {status.detail}));
  EXPECT_TRUE(throws<ValueError>([&] { copy_to(Location::device, keys); }, {status.detail}));
}

TEST_F(Device, DataChoosesTheBackend) {
  const Array keys = int64s(draw({2000, 500}, random));
  EXPECT_EQ(explain(keys, keys, {}).backend, Backend::cpu);
  EXPECT_EQ(explain(keys, there(keys), {}).backend, Backend::cuda);
}

TEST_F(Device, ExplainPricesTheGpuForHostData) {
  const Array keys = int64s(draw({20'000, 5000}, random));
  const auto on_gpu = [&](const Hints& hints) {
    return std::ranges::count(explain(keys, keys, {.hints = hints}).candidates, Backend::cuda,
                              &Candidate::backend);
  };
  EXPECT_GT(on_gpu({}), 0);
  EXPECT_EQ(on_gpu({.backend = Backend::cpu}), 0);
  for (const Candidate& candidate : explain(keys, keys, {}).candidates)
    EXPECT_EQ(join_size(keys, keys, {.hints = candidate.hints()}), join_size(keys, keys));
}

TEST_F(Device, TheHostNeverReadsDeviceData) {
  const Table table = there(make_array("u", {"a", null}));
  const Array& array = table.batches[0].columns[0];
  ArrowSchema schema;
  ArrowArray exported;
  const JoinTable on_cpu(make_array("u", {"a"}));
  const std::function<void()> reads[] = {
      [&] { join_size(table, table, {.hints = {.backend = Backend::cpu}}); },
      [&] { on_cpu.contains(array); }, [&] { array.is_null(0); }, [&] { array.bytes(0); },
      [&] { export_array(array, &schema, &exported); }};
  for (const auto& read : reads) EXPECT_TRUE(throws<ValueError>(read, {"on the GPU"}));
}

TEST_F(Device, APointerIsJoinedWhereItLies) {
  const Table held = there(int64s({7, 3, 7, 9}));
  const std::int64_t* keys = held.batches[0].columns[0].values<std::int64_t>().data();
  const JoinIndices pairs =
      join_indices(on_device(keys, 4), on_device(keys + 1, 2), {.order = Order::left});
  EXPECT_EQ(pairs.left.location(), Location::device);
  EXPECT_EQ(values_of(back(pairs.left)), (Values{0, 1, 2}));
  EXPECT_EQ(values_of(back(pairs.right)), (Values{1, 0, 1}));
}

TEST_F(Device, ArrowsDeviceInterfaceCopiesNothing) {
  for (const TypePtr& type : every_layout()) {
    SCOPED_TRACE(to_string(*type));
    const Array array = random_array(type, 33, random);
    const Table table = there(array);
    ArrowSchema schema;
    ArrowDeviceArray exported;
    export_table(table, &schema, &exported);
    EXPECT_EQ(exported.device_type, ARROW_DEVICE_CUDA);
    EXPECT_EQ(exported.device_id, device_id());
    const Table imported = import_table(&schema, &exported);
    EXPECT_EQ(exported.array.release, nullptr);
    EXPECT_EQ(location_of(imported), Location::device);
    EXPECT_EQ(imported.batches[0].columns[0].buffers, table.batches[0].columns[0].buffers);
    EXPECT_EQ(spell_rows(back(imported)), spell_rows(array));
  }
}

TEST_F(Device, SeveralBatchesExportAsOne) {
  const Values values = draw({100, 50, any_text, 0.1}, random);
  for (const Location location : {Location::host, Location::device}) {
    ArrowSchema schema;
    ArrowDeviceArray exported;
    export_table(copy_to(location, Input(make_chunks("u", values, random)).table()), &schema,
                 &exported);
    const Table imported = import_table(&schema, &exported);
    EXPECT_EQ(location_of(imported), location);
    EXPECT_EQ(values_of(back(imported)), values);
  }
}

TEST_F(Device, AnotherDevicesArrayIsRefusedAndReleased) {
  const auto import_changed = [&](const std::function<void(ArrowDeviceArray&)>& change) {
    ArrowSchema schema;
    ArrowDeviceArray exported;
    export_array(copy_to(Location::device, int64s({1})), &schema, &exported);
    change(exported);
    const auto outcome = throws<Error>([&] { import_column(&schema, &exported); }, {"device"});
    EXPECT_TRUE(outcome && schema.release == nullptr && exported.array.release == nullptr)
        << outcome.message();
  };
  import_changed([](ArrowDeviceArray& array) { ++array.device_id; });
  import_changed([](ArrowDeviceArray& array) { array.device_type = ARROW_DEVICE_ROCM; });
}

TEST_F(Device, AFailedAllocationLeavesNothingBehind) {
  const Table keys = there(make_array("u", draw({400, 150, any_text, 0.1}, random)));
  const std::uint64_t expected = join_size(keys, keys);
  std::size_t failures = 0;
  for (std::size_t limit = 0;; limit += 1999, ++failures) {
    const auto budget = std::make_shared<MemoryBudget>(limit);
    try {
      EXPECT_EQ(join(keys, keys, {.on = {"key"}, .resources = {.budget = budget}}).rows(),
                expected);
      break;
    } catch (const MemoryError&) {
      ASSERT_EQ(budget->used(), 0U) << limit;
    }
  }
  EXPECT_GT(failures, 10U);
}

TEST_F(Device, MoreThanTheCardHoldsIsAMemoryError) {
  const Table keys = there(int64s({1, 2}));
  const std::vector<RowId> rows(10'000, no_row);
  const RunOptions unlimited{{.backend = Backend::cuda},
                             {.budget = std::make_shared<MemoryBudget>()}};
  EXPECT_TRUE(throws<MemoryError>(
      [&] { gather(Column(type_from("w:1000000000"), {}), rows, unlimited); }, {"GPU"}));
  EXPECT_EQ(join_size(keys, keys), 2U);
}

TEST_F(Device, AForkedChildGetsAnErrorAndKeepsTheCpu) {
  const Array keys = int64s({1, 2});
  auto held = std::make_optional(there(keys));
  const pid_t child = fork();
  if (child == 0) {
    const bool refused = throws<ValueError>([&] { join_size(*held, keys); }, {"forked"});
    held.reset();
    _exit(refused && !backends().back().available && join_size(keys, keys) == 2 ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(join_size(*held, keys), 2U);
}

TEST_F(Device, ASampleOnTheDeviceFindsOrderAndDensity) {
  std::vector<std::int64_t> values(50'000);
  for (std::size_t row = 0; row < values.size(); ++row)
    values[row] = static_cast<std::int64_t>(row / 4) * 1'000'003;
  EXPECT_EQ(distinct(there(values), {}).profile().strategy, Strategy::merge);
  for (std::int64_t& value : values) value = static_cast<std::int64_t>(random() % 300);
  const Plan plan = distinct(there(values), {}).profile();
  EXPECT_EQ(plan.strategy, Strategy::direct);
  EXPECT_NEAR(static_cast<double>(plan.steps[0].estimated_rows.value()), 300, 100);
}

}  // namespace
}  // namespace rabbet::test
