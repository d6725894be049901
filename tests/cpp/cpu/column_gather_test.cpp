#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "core/footprint.hpp"
#include "core/layout.hpp"
#include "core/types.hpp"
#include "cpu/gather/gather.hpp"
#include "rabbet/arrow.hpp"
#include "tests/cpp/support/errors.hpp"
#include "tests/cpp/support/layouts.hpp"

namespace rabbet::test {
namespace {

using cpu::Dictionaries;
using Rows = std::vector<RowId>;

class ColumnGather : public testing::Test {
 protected:
  void TearDown() override { EXPECT_EQ(budget->used(), 0); }

  Selection list(const Rows& rows) const {
    const auto buffer = context.allocate<RowId>(rows.size());
    std::ranges::copy(rows, buffer.data());
    return Selection::list(buffer, std::ranges::count(rows, no_row) > 0);
  }

  Array take(const Column& column, const Rows& rows,
             Dictionaries dictionaries = Dictionaries::whole) const {
    return cpu::make_gather(context, column, dictionaries)->take(context, list(rows));
  }

  Rows draw_rows(std::size_t count, std::size_t limit, unsigned percent_missing) {
    Rows rows(count);
    for (RowId& row : rows) {
      row = limit == 0 || random() % 100 < percent_missing ? no_row : random() % limit;
    }
    return rows;
  }

  /// Importing each result checks its structure.
  void expect_gathers(const Column& column, Dictionaries dictionaries, std::size_t count) {
    SCOPED_TRACE(to_string(*column.type) + " in chunks: " + std::to_string(column.chunks.size()));
    const auto source = spell_rows(column);
    const auto gather = cpu::make_gather(context, column, dictionaries);
    const std::size_t rows = source.size();
    for (const Selection& selection :
         {list(draw_rows(count, rows, 0)), list(draw_rows(count, rows, 30)), list({no_row}),
          list({}), Selection::run(rows / 5, rows - rows / 4)}) {
      if (selection.first + selection.size > rows && selection.is_run()) continue;
      std::vector<std::string> expected;
      for (std::size_t i = 0; i < selection.size; ++i) {
        expected.push_back(selection[i] == no_row ? "null" : source[selection[i]]);
      }
      ArrowSchema schema;
      ArrowArray array;
      export_array(gather->take(context, selection), &schema, &array);
      const Column result = import_column(&schema, &array);
      ASSERT_TRUE(same_type(*result.type, *column.type));
      ASSERT_TRUE(spell_rows(result) == expected) << selection.size << " rows";
    }
  }

  BudgetPtr budget = std::make_shared<MemoryBudget>();
  Context context{budget, budget};
  Random random{1};
};

Values numbers(int first, int count) {
  Values values;
  for (int i = 0; i < count; ++i) values.emplace_back(first + i);
  return values;
}

Rows all_rows(std::size_t count) {
  Rows rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

Array with_dictionary(std::string_view codes, const Values& rows, const Array& values) {
  Array array = make_array(codes, rows);
  array.type = dictionary_type(array.type, values.type);
  array.children = {values};
  return array;
}

TEST_F(ColumnGather, MatchesTheSourceInEveryLayout) {
  const std::vector<std::vector<std::size_t>> shapes = {{}, {0}, {1}, {150}, {0, 70, 1, 0, 64, 9}};
  for (const TypePtr& type : every_layout()) {
    for (const auto& lengths : shapes) {
      expect_gathers(random_column(type, lengths, random), Dictionaries::whole, 129);
      expect_gathers(random_column(type, lengths, random), Dictionaries::used, 64);
    }
  }
}

TEST_F(ColumnGather, MatchesASourceLargeEnoughToPrefetch) {
  for (const auto& [format, rows] : {std::pair{"l", 70'000}, {"Z", 70'000}, {"vz", 34'000}}) {
    const Array array = random_array(make_type(format), rows, random);
    expect_gathers(array, Dictionaries::whole, 500);
    expect_gathers({array.type, {array.slice(9, rows - 9), array.slice(0, 9)}}, Dictionaries::whole,
                   500);
  }
}

TEST_F(ColumnGather, HasValidityOnlyWithNullsAndZerosUnderMissingRows) {
  const Array source = int64s({7, null, 9});
  EXPECT_EQ(take(source, {2, 0}).buffers[0], nullptr);
  EXPECT_EQ(take(source, {2, no_row}).values<std::int64_t>()[1], 0);
}

TEST_F(ColumnGather, GivesViewsOneBufferOfJustTheirValues) {
  Column column(make_type("vu"), {});
  for (char i = 0; i < 100; ++i) column.chunks.push_back(make_array("vu", {std::string(40, i)}));
  const Array result = take(column, {3, 99});
  ASSERT_EQ(result.buffers.size(), 4);
  EXPECT_EQ(load<std::int64_t>(result.buffers[3]), 80);
}

TEST_F(ColumnGather, MergesDictionariesByValueInTheOrderFirstSeen) {
  const Array first = with_dictionary("c", {0, 1}, make_array("u", {"x", "y"}));
  const Array second = with_dictionary("c", {0, 1, 2}, make_array("u", {"y", "z", "y"}));
  const Array result = take({first.type, {first, second, first}}, {4, 3, 0, 6});
  EXPECT_EQ(values_of(result), (Values{"y", "z", "x", "y"}));
  EXPECT_EQ(values_of(result.children[0]), (Values{"x", "y", "z"}));
}

TEST_F(ColumnGather, SharesEqualDictionariesOnlyIfTheyHaveAnOwner) {
  Array first = make_array("i/u", {"x", "y"});
  const Array second = make_array("i/u", {"x", "y"});
  const void* bytes = first.children[0].buffers[2];
  EXPECT_EQ(take({first.type, {first, second}}, {3}).children[0].buffers[2], bytes);

  const Owner memory = std::move(first.children[0].owner);
  const auto gather = cpu::make_gather(context, first);
  const Array one = gather->take(context, list({0})), other = gather->take(context, list({1}));
  EXPECT_NE(one.children[0].buffers[2], bytes);
  EXPECT_EQ(one.children[0].buffers[2], other.children[0].buffers[2]);
}

TEST_F(ColumnGather, SplitsAMergedDictionaryThatOutgrowsItsCodes) {
  const Column column(type_from("c/l"),
                      {make_array("c/l", numbers(0, 100)), make_array("c/l", numbers(100, 100))});
  EXPECT_EQ(values_of(take(column, all_rows(128))), numbers(0, 128));
  EXPECT_EQ(values_of(take(column, {199, no_row, 0})), (Values{199, null, 0}));
  EXPECT_THROW(take(column, all_rows(129)), ChunkTooLarge);
}

TEST_F(ColumnGather, KeepsOnlyUsedValuesUnlessTheyAreOrdered) {
  for (const int size : {10, 1000}) {
    Array source = make_array("i/l", numbers(0, size));
    const Array result = take(source, {7, no_row, 2, 7}, Dictionaries::used);
    EXPECT_EQ(values_of(result), (Values{7, null, 2, 7}));
    EXPECT_EQ(values_of(result.children[0]), (Values{2, 7}));
    source.type = dictionary_type(make_type("i"), make_type("l"), true);
    EXPECT_EQ(take(source, {7}, Dictionaries::used).children[0].length, size);
  }
}

TEST_F(ColumnGather, RefusesACodeOutsideItsDictionary) {
  const Array good = with_dictionary("c", {0}, int64s({-1}));
  for (const auto& [code, size] : {std::pair{2, 2}, {-1, 2}, {-128, 200}, {0, 0}}) {
    const Array bad = with_dictionary("c", {code}, int64s(numbers(0, size)));
    EXPECT_TRUE(throws<ValueError>([&] { take(bad, {0}); }, {"code"}));
    EXPECT_TRUE(throws<ValueError>([&] { take({bad.type, {good, bad}}, {1}); }, {"code"}));
  }
}

TEST_F(ColumnGather, RefusesOffsetsAndViewsThatLeaveTheirBuffers) {
  const std::int32_t offsets[] = {0, 900, 2};
  Array text = make_array("u", {"a", "b"});
  text.buffers[1] = offsets;
  const Array lists{nested_type("+l", {text.type}), 2, 0, {nullptr, offsets}, {text}};
  const BytesView view{20, 0, 0, 1};
  Array views = make_array("vu", {std::string(20, 'a')});
  views.buffers[1] = &view;
  for (const Array& array : {text, lists, views}) EXPECT_THROW(take(array, {0}), ValueError);
}

TEST_F(ColumnGather, ReportsOverflowBeforeItAllocates) {
  const Array text = make_array("u", {std::string(1 << 20, 'x')});
  const std::int32_t offsets[] = {0, 1 << 20}, ends[] = {0, 1};
  const Array nulls{make_type("n"), 1 << 20};
  const Array many{nested_type("+l", {nulls.type}), 1, 0, {nullptr, offsets}, {nulls}};
  const Array nested{nested_type("+l", {text.type}), 1, 0, {nullptr, ends}, {text}};
  for (const Array& array : {text, many, nested}) {
    EXPECT_THROW(take(array, Rows(2048, 0)), ChunkTooLarge);
  }
  const Array runs = random_array(nested_type("+r", {make_type("s"), text.type}), 1, random);
  EXPECT_EQ(take(runs, Rows(32767, 0)).children[0].length, 1);
  EXPECT_THROW(take(runs, Rows(32768, 0)), ChunkTooLarge);
  EXPECT_LT(budget->peak(), 4 << 20);
}

TEST_F(ColumnGather, ReachesItemsBeyondWhatARowIdCounts) {
  const std::size_t far = std::size_t{1} << 33;
  const Array ends = int64s({far, far + 1}), values = int64s({1, 2});
  const Array items{nested_type("+r", {ends.type, values.type}), far + 1, 0, {}, {ends, values}};
  const std::size_t offsets[] = {0, far, far + 1};
  const Array lists{nested_type("+L", {items.type}), 2, 0, {nullptr, offsets}, {items}};
  EXPECT_EQ(values_of(take(lists, {1}).children[0].children[1]), Values{2});
}

TEST_F(ColumnGather, FootprintIsNearTheSizeOfACopy) {
  for (const TypePtr& type : every_layout()) {
    const Array array = random_array(type, 3000, random).slice(1000, 1000);
    const Array copy = take(array, all_rows(array.length), Dictionaries::used);
    const auto held = static_cast<double>(budget->used());
    EXPECT_NEAR(static_cast<double>(footprint(copy)), held, held / 2 + 1000) << to_string(*type);
  }
  EXPECT_EQ(footprint(int64s(numbers(0, 100)).slice(5, 10)), 80);
  EXPECT_EQ(footprint(make_array("u", {"ab", "cde", "f"}).slice(1, 1)), 4 + 3);
}

TEST_F(ColumnGather, DISABLED_SlowSpreadsViewsOverSeveralBuffers) {
  const std::string value(1 << 20, 'v');
  const Array result = take(make_array("vu", {value, "short"}), [] {
    Rows rows(2100, 0);
    rows[2048] = 1;
    return rows;
  }());
  EXPECT_EQ(result.buffers.size(), 5);
  for (const std::size_t row : {0, 2046, 2047, 2099}) EXPECT_TRUE(result.bytes(row) == value);
  EXPECT_EQ(result.bytes(2048), "short");
}

}  // namespace
}  // namespace rabbet::test
