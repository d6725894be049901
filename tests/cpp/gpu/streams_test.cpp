// Streams on the device, and Arrow's device stream interface.

#include "tests/cpp/gpu/device.hpp"
#include "tests/cpp/support/errors.hpp"
#include "tests/cpp/support/layouts.hpp"
#include "tests/cpp/support/random_keys.hpp"

namespace rabbet::test {
namespace {

ArrowDeviceArrayStream exported(const Table& table) {
  ArrowDeviceArrayStream stream{};
  export_table(table, &stream);
  return stream;
}

TEST(DeviceStream, CarriesHostDataWithoutAGpu) {
  const Table table = Table::of({{"id", int64s({4, null, 6})}});
  ArrowDeviceArrayStream stream = exported(table);
  EXPECT_EQ(stream.device_type, ARROW_DEVICE_CPU);
  EXPECT_EQ(rows_of(import_table(&stream)), rows_of(table));
  EXPECT_TRUE(throws<ValueError>([&] { import_table(&stream); }, {"released"}));
}

TEST(DeviceStream, OfAnotherDeviceIsRefusedAndReleased) {
  ArrowDeviceArrayStream stream = exported(Table::of({{"id", int64s({4})}}));
  stream.device_type = ARROW_DEVICE_ROCM;
  EXPECT_TRUE(throws<TypeError>([&] { import_stream(&stream); }, {"device of type 10"}));
  EXPECT_EQ(stream.release, nullptr);
}

TEST(DeviceStream, AnArrayOnTheWrongDeviceEndsItForGood) {
  ArrowDeviceArrayStream stream = exported(Table::of({{"id", int64s({4})}}));
  stream.device_type = ARROW_DEVICE_CUDA;
  const BatchStream batches = import_stream(&stream);
  EXPECT_TRUE(throws<ValueError>([&] { batches.next(); }, {"another kind of device"}));
  EXPECT_TRUE(throws<ValueError>([&] { batches.next(); }, {"another kind of device"}));
}

TEST(DeviceStream, PassesOnItsSourcesFailure) {
  const auto fail = []() -> std::optional<Batch> { throw IoError("the disk is gone"); };
  ArrowDeviceArrayStream stream{};
  export_stream({{}, fail}, &stream);
  EXPECT_TRUE(throws<IoError>([&] { import_table(&stream); }, {"the disk is gone"}));
}

TEST_F(Device, ADeviceStreamCopiesNoBatch) {
  for (const TypePtr& type : every_layout()) {
    SCOPED_TRACE(to_string(*type));
    const Column column = random_column(type, {20, 13}, random);
    const Table table = there(column);
    ArrowDeviceArrayStream stream = exported(table);
    EXPECT_EQ(stream.device_type, ARROW_DEVICE_CUDA);
    const Table imported = import_table(&stream);
    ASSERT_EQ(imported.batches.size(), 2U);
    EXPECT_EQ(location_of(imported), Location::device);
    EXPECT_EQ(imported.batches[1].columns[0].buffers, table.batches[1].columns[0].buffers);
    EXPECT_EQ(spell_rows(back(imported)), spell_rows(column));
  }
}

TEST_F(Device, AStreamedCallLeavesItsBatchesWithItsFirstStream) {
  const Table table = with_row_numbers(
      Table::of({{"id", make_chunks("l", draw({900, 1500, sparse, 0.05}, random), random)},
                 {"name", make_array("u", draw({900, 200, any_text, 0.05}, random))}}),
      "row");
  const auto stream = [&](Location at) { return copy_to(at, BatchStream::of(table)); };
  const auto expect = [](BatchStream batches, Location at, const Table& expected) {
    EXPECT_EQ(batches.location, at);
    const Table result = batches.collect();
    EXPECT_EQ(location_of(result), at);
    EXPECT_EQ(rows_of(copy_to(Location::host, result)), rows_of(expected));
  };
  const JoinOptions plain{.on = {"id"}, .how = JoinKind::full, .order = Order::left};
  const Table joined = join(table, table, plain);
  for (const std::size_t limit : {std::size_t{100'000}, std::size_t{1} << 28}) {
    JoinOptions options = plain;
    options.resources.device_memory_limit = limit;
    const RunOptions run{.resources = options.resources};
    using enum Location;
    expect(join_batches(stream(device), stream(host), options), device, joined);
    expect(join_batches(stream(host), stream(device), options), host, joined);
    expect(join_batches(there(table), table, options), host, joined);
    EXPECT_EQ(count_join(table, stream(device), options), joined.rows());
    expect(distinct_batches(stream(device), {"id"}, run), device, distinct(table, {"id"}));
    expect(set_operation_batches(SetOperation::unite, stream(device), table, true, run), device,
           set_operation(SetOperation::unite, table, table, true));
  }
}

}  // namespace
}  // namespace rabbet::test
