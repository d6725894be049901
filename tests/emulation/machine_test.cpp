// What can be tested only where the device is emulated: its waits, and a card that is nearly full.

#include "tests/emulation/machine.hpp"

#include <memory>
#include <string_view>

#include "tests/cpp/gpu/device.hpp"
#include "tests/cpp/support/random_keys.hpp"

namespace rabbet::test {
namespace {

/// A test of the device takes its path only once, so it must not start in a lenient spell.
class StrictStart : public testing::EmptyTestEventListener {
  void OnTestStart(const testing::TestInfo& test) override {
    std::size_t& launches = gpu::runtime::emulation().launches;
    if (std::string_view(test.test_suite_name()).starts_with("Device")) launches = 0;
  }
};

[[maybe_unused]] const bool listening =
    (testing::UnitTest::GetInstance()->listeners().Append(new StrictStart), true);

class DeviceEmulated : public Device {
 protected:
  void TearDown() override {
    machine.room = gpu::runtime::Emulation().room;
    machine.takes_host_data = false;
  }

  Table wide_table(std::size_t rows) {
    return Table::of({{"id", make_array("l", draw({rows, rows, sparse}, random))},
                      {"name", make_array("u", draw({rows, 50, any_text}, random))}});
  }

  gpu::runtime::Emulation& machine = gpu::runtime::emulation();
};

TEST_F(DeviceEmulated, AFullCardMakesACallSpill) {
  const Table table = wide_table(20'000);
  JoinOptions options{.on = {"id"}, .order = Order::left};
  const Result expected = join(table, table, options);
  options.hints.backend = Backend::cuda;
  machine.room = machine.used + 300'000;
  const Result joined = join(table, table, options);
  EXPECT_EQ(joined.profile().strategy, Strategy::partitioned);
  EXPECT_EQ(rows_of(joined), rows_of(expected));
}

TEST_F(DeviceEmulated, HostTablesKeepToTheDevicesLimit) {
  const Table table = wide_table(20'000);
  const RunOptions run{{.backend = Backend::cuda}, {.device_memory_limit = 150'000}};
  const JoinOptions options{.on = {"id"}, .hints = run.hints, .resources = run.resources};
  const std::size_t before = machine.peak = machine.used;
  EXPECT_EQ(join(table, table, options).rows(), join_indices(table, table, options).left.size());
  EXPECT_EQ(rows_of(distinct(table, {"id"}, run)), rows_of(distinct(table, {"id"})));
  EXPECT_LE(machine.peak - before, 150'000U);
}

TEST_F(DeviceEmulated, AStreamsBatchIsAwaitedAndOutlivesTheWorkOnIt) {
  const Table held = there(wide_table(3000));
  int stream = 0;
  std::size_t made = 0, freed = 0;
  const auto next = [&]() -> std::optional<Batch> {
    EXPECT_EQ(machine.followed_stream, &stream);
    machine.followed_stream = nullptr;
    if (made == 3) return std::nullopt;
    Batch batch = held.batches[0].slice(1000 * made++, 1000);
    const Owner owner(&held, [&](const void* /*table*/) {
      EXPECT_FALSE(machine.busy);
      ++freed;
    });
    for (Array& column : batch.columns) column.owner = owner;
    return batch;
  };
  const Table result = distinct_batches(BatchStream{held.schema, next, Location::device}, {"id"},
                                        {.resources = {.stream = &stream}})
                           .collect();
  EXPECT_EQ(freed, 3U);
  EXPECT_EQ(result.rows(), distinct(held, {"id"}).rows());
}

TEST_F(DeviceEmulated, AnImportFollowsTheEventThatItsPointerNames) {
  ArrowSchema schema;
  ArrowDeviceArray exported;
  export_array(copy_to(Location::device, int64s({1})), &schema, &exported);
  void* event = &schema;
  exported.sync_event = static_cast<void*>(&event);
  import_column(&schema, &exported);
  EXPECT_EQ(machine.followed_event, event);
}

TEST_F(DeviceEmulated, AutoSendsHostDataOnlyWhereTheBuildLetsItAndItWins) {
  std::vector<std::int64_t> keys(400'000);
  for (std::int64_t& key : keys) key = static_cast<std::int64_t>(random());
  const auto backend = [&](std::size_t rows, const Hints& hints = {}) {
    const Array some = Array::of(keys).slice(0, rows);
    Backend used{};
    const Resources noting{.threads = 1, .on_plan = [&](const Plan& plan) { used = plan.backend; }};
    EXPECT_EQ(join_indices(some, some, {.hints = hints, .resources = noting}).left.size(), rows);
    EXPECT_EQ(explain(some, some, {.hints = hints, .resources = noting}).backend, used);
    return used;
  };
  EXPECT_EQ(backend(keys.size()), Backend::cpu);
  machine.takes_host_data = true;
  EXPECT_EQ(backend(keys.size()), Backend::cuda);
  EXPECT_EQ(backend(keys.size(), {.backend = Backend::cpu}), Backend::cpu);
  EXPECT_EQ(backend(1000), Backend::cpu);
}

}  // namespace
}  // namespace rabbet::test
