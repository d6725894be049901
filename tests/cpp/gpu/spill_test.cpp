// Each operation that can spill, beyond the device's limit, against the same call on the CPU.

#include "tests/cpp/gpu/device.hpp"
#include "tests/cpp/support/random_keys.hpp"
#include "tests/cpp/support/streams.hpp"

namespace rabbet::test {
namespace {

using enum JoinKind;

class DeviceSpill : public Device {
 protected:
  /// `operation` must give its rows in a fixed order.
  void expect_same(const std::function<Table(const Table&, const RunOptions&)>& operation) {
    const auto expected = rows_of(operation(table_, {}));
    for (const Table& input : {table_, there(table_)}) {
      int levels = 0;
      const Resources limited{.on_plan = [&](const Plan& plan) { levels = partition_levels(plan); },
                              .device_memory_limit = 64 * kibibyte};
      const Table result = operation(input, {{.backend = Backend::cuda}, limited});
      EXPECT_EQ(location_of(result), location_of(input));
      EXPECT_EQ(rows_of(copy_to(Location::host, result)), expected);
      EXPECT_GT(levels, 0);
    }
  }

  void expect_join(JoinOptions options) {
    options.order = Order::left;
    expect_same([&](const Table& table, const RunOptions& run) {
      options.hints = run.hints;
      options.resources = run.resources;
      return join(table, table.slice(400, 1100), options);
    });
  }

  void expect_set_operation(SetOperation operation, bool all) {
    expect_same([&](const Table& table, const RunOptions& run) {
      return set_operation(operation, table, table.slice(400, 600), all, run);
    });
  }

  static BatchStream streamed(const Table& table) {
    BatchStream stream = in_batches(table, 300);
    stream.location = location_of(table);
    return stream;
  }

  static constexpr std::size_t rows = 1500;
  Table table_ = Table::of({{"id", int64s(draw({rows, 2000, sparse, 0.01}, random))},
                            {"n", make_array("i", draw({rows, 3, dense, 0.01}, random))}});
};

TEST_F(DeviceSpill, Distinct) {
  expect_same([](const Table& table, const RunOptions& run) { return distinct(table, {}, run); });
}

TEST_F(DeviceSpill, DistinctOfAStream) {
  expect_same([](const Table& table, const RunOptions& run) {
    return distinct_batches(streamed(table), {"id"}, run).collect();
  });
}

TEST_F(DeviceSpill, Aggregate) {
  using enum AggregateFunction;
  expect_same([](const Table& table, const RunOptions& run) {
    return aggregate(table, {"id"}, {{"sum", sum, "n"}, {"max", max, "n"}}, run);
  });
}

TEST_F(DeviceSpill, Union) { expect_set_operation(SetOperation::unite, false); }
TEST_F(DeviceSpill, Intersect) { expect_set_operation(SetOperation::intersect, false); }
TEST_F(DeviceSpill, DifferenceWithAll) { expect_set_operation(SetOperation::difference, true); }

TEST_F(DeviceSpill, FullJoinWithACondition) {
  expect_join({.on = {"id"}, .how = full, .where = {{"n", Comparison::le, "n"}}});
}

TEST_F(DeviceSpill, AntiJoinOnExtremes) {
  expect_join({.on = {"id"}, .how = anti, .where = {{"n", Comparison::lt, "n"}}});
}

TEST_F(DeviceSpill, MarkJoinOnNullableKeys) { expect_join({.on = {"id", "n"}, .how = mark}); }

TEST_F(DeviceSpill, JoinInBlocks) {
  table_ = with_row_numbers(key_table({int64s(Values(rows, 7))}), "row");
  expect_join({.on = {"k0"}, .how = semi});
}

TEST_F(DeviceSpill, JoinWithAConditionOnAnOrderedDictionary) {
  Array grade = make_array("s/u", draw({rows, 5, short_text, 0.1}, random));
  grade.type = dictionary_type(make_type("s"), make_type("u"), true);
  table_ = with_column(table_, "grade", grade);
  expect_join({.on = {"id"}, .how = left, .where = {{"grade", Comparison::lt, "grade"}}});
}

TEST_F(DeviceSpill, ValidatedJoin) {
  table_ = with_row_numbers(table_, "row");
  expect_join({.on = {"row", "id"}, .validate = Cardinality::one_to_one});
}

TEST_F(DeviceSpill, Isin) {
  expect_same([](const Table& table, const RunOptions& run) {
    const JoinOptions options{.on = {"id"}, .hints = run.hints, .resources = run.resources};
    return Input(isin(table, table.slice(200, 1300), options)).table();
  });
}

TEST_F(DeviceSpill, JoinOfStreams) {
  expect_same([](const Table& table, const RunOptions& run) {
    const JoinOptions options{.on = {"id"},
                              .how = mark,
                              .order = Order::left,
                              .hints = run.hints,
                              .resources = run.resources};
    return join_batches(streamed(table), streamed(table.slice(200, 1300)), options).collect();
  });
}

}  // namespace
}  // namespace rabbet::test
