// What can be tested only where the device is emulated: its waits, and a card that is nearly full.

#include "tests/emulation/machine.hpp"

#include <memory>
#include <string_view>

#include "tests/cpp/gpu/device.hpp"
#include "tests/cpp/support/layouts.hpp"
#include "tests/cpp/support/random_keys.hpp"
#include "tests/cpp/support/reference_operations.hpp"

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

TEST_F(DeviceEmulated, AutoWeighsDistinctAndAggregateToo) {
  std::vector<std::int64_t> keys(1'500'000);
  for (std::int64_t& key : keys) key = static_cast<std::int64_t>(random() % 600'000 * 1'000'003);
  const std::vector<std::int64_t> few_keys(keys.size(), 7);
  const Table table = Table::of({{"id", keys}});
  const auto backends = [](const Table& rows, const Hints& hints = {}) {
    const RunOptions run{hints, {.threads = 1}};
    const Result firsts = distinct(rows, {}, run);
    const Result counts = aggregate(rows, {"id"}, {{"n", AggregateFunction::count}}, run);
    EXPECT_EQ(location_of(counts), Location::host);
    EXPECT_EQ(firsts.rows(), counts.rows());
    return std::vector{firsts.profile().backend, counts.profile().backend};
  };
  const std::vector on_cpu(2, Backend::cpu), on_gpu(2, Backend::cuda);
  EXPECT_EQ(backends(table), on_cpu);
  machine.takes_host_data = true;
  EXPECT_EQ(backends(table), on_gpu);
  EXPECT_EQ(backends(table, {.backend = Backend::cpu}), on_cpu);
  EXPECT_EQ(backends(table.slice(0, 1000)), on_cpu);
  EXPECT_EQ(backends(Table::of({{"id", few_keys}})), on_cpu);
}

TEST_F(DeviceEmulated, OnlyNestedColumnsVisitTheHost) {
  const TypePtr number = make_type("i"), text = make_type("z");
  const std::vector<RowId> rows = {40, 3, no_row};
  const Table texts = there(random_array(make_type("Z"), 20, random));
  const std::size_t before = machine.downloaded;
  for (const TypePtr& type :
       {type_from("c/z"), dictionary_type(number, text, true), nested_type("+r", {number, text})}) {
    const Table table = there(Table::of({{"x", random_column(type, {30, 20}, random)}}));
    gather(table, rows);
    gather(table.slice(0, 30).borrowed(), std::span(rows).subspan(1));
    join(table, table, {.on = {"x"}});
    top_k(table, {{"x"}}, 9);
    set_operation(SetOperation::unite, table, texts);
    set_operation(SetOperation::intersect, texts, table);
    EXPECT_EQ(machine.downloaded, before) << to_string(*type);
  }
  gather(there(random_array(nested_type("+l", {number}), 50, random)), rows);
  EXPECT_GT(machine.downloaded, before);
}

TEST_F(DeviceEmulated, AStreamsLargeDictionaryNeedNotFitTheDevice) {
  const Table table = Table::of({{"name", make_array("i/u", spell(8000, any_text))}});
  const RunOptions run{{.backend = Backend::cuda}, {.device_memory_limit = 150'000}};
  const std::size_t before = machine.peak = machine.used;
  EXPECT_EQ(rows_of(distinct_batches(table, {}, run).collect()), rows_of(table));
  EXPECT_LE(machine.peak - before, 150'000U);
}

// Its million pairs would take 8 MB.
TEST_F(DeviceEmulated, AHotKeysPairsAreTestedWithinTheDevicesLimit) {
  constexpr std::size_t rows = 1000, limit = 400'000;
  const auto from = [](std::size_t first) {
    return int64s(spell(rows, [=](std::size_t row) { return Value(first + row); }));
  };
  const Array key = int64s(Values(rows, 7));
  const Table points = Table::of({{"id", key}, {"at", from(0)}});
  const Table ranges = Table::of({{"id", key}, {"low", from(10)}, {"high", from(12)}});
  for (const JoinKind how : {JoinKind::inner, JoinKind::full, JoinKind::anti}) {
    JoinOptions options{.on = {"id"}, .how = how, .order = Order::left};
    options.where = {{"at", Comparison::ge, "low"}, {"at", Comparison::lt, "high"}};
    const auto expected = sorted_rows(rows_of(join(points, ranges, options)));
    options.hints.backend = Backend::cuda;
    options.resources.device_memory_limit = limit;
    const std::size_t before = machine.peak = machine.used;
    EXPECT_EQ(sorted_rows(rows_of(join(points, ranges, options))), expected);
    EXPECT_LE(machine.peak - before, limit);
  }
}

}  // namespace
}  // namespace rabbet::test
