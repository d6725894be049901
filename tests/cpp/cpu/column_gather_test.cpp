#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "core/footprint.hpp"
#include "core/layout.hpp"
#include "core/types.hpp"
#include "cpu/gather/gather.hpp"
#include "cpu/gather/packed_rows.hpp"
#include "rabbet/arrow.hpp"
#include "tests/cpp/support/errors.hpp"
#include "tests/cpp/support/layouts.hpp"

namespace rabbet::test {
namespace {

using cpu::Dictionaries;
using Rows = std::vector<RowId>;
using Sizes = std::vector<std::size_t>;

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

  /// Importing the result checks its structure.
  static void expect_rows(const Array& taken, const Column& column,
                          const std::vector<std::string>& source, const Selection& rows) {
    std::vector<std::string> expected;
    for (std::size_t i = 0; i < rows.size; ++i) {
      expected.push_back(rows[i] == no_row ? "null" : source[rows[i]]);
    }
    ArrowSchema schema;
    ArrowArray array;
    export_array(taken, &schema, &array);
    const Column result = import_column(&schema, &array);
    ASSERT_TRUE(same_type(*result.type, *column.type));
    ASSERT_TRUE(spell_rows(result) == expected)
        << to_string(*column.type) << ", " << rows.size << " rows";
  }

  Selection sorted(Rows rows) const {
    std::ranges::sort(rows);
    return Selection::sorted(list(rows).rows);
  }

  std::unique_ptr<RowGather> pack(const std::vector<Column>& columns) {
    const std::size_t rows = columns[0].rows();
    return cpu::make_packed_rows(context, columns, {100 * rows, list(draw_rows(50, rows, 0))});
  }

  void expect_packs(const std::vector<Column>& columns, const std::vector<Selection>& selections) {
    const auto packed = pack(columns);
    ASSERT_NE(packed, nullptr);
    for (const Selection& rows : selections) {
      const std::vector<Array> taken = packed->take(context, rows);
      for (std::size_t c = 0; c < columns.size(); ++c) {
        expect_rows(taken[c], columns[c], spell_rows(columns[c]), rows);
      }
    }
  }

  void expect_gathers(const Column& column, Dictionaries dictionaries, std::size_t count) {
    SCOPED_TRACE(to_string(*column.type) + " in chunks: " + std::to_string(column.chunks.size()));
    const auto source = spell_rows(column);
    const auto gather = cpu::make_gather(context, column, dictionaries);
    const std::size_t rows = source.size();
    for (const Selection& selection :
         {list(draw_rows(count, rows, 0)), list(draw_rows(count, rows, 30)), list({no_row}),
          list({}), Selection::run(rows / 5, rows - rows / 4),
          sorted(draw_rows(rows > 0 ? count : 0, rows, 0))}) {
      if (selection.first + selection.size > rows && selection.is_run()) continue;
      expect_rows(gather->take(context, selection), column, source, selection);
    }
  }

  BudgetPtr budget = std::make_shared<MemoryBudget>();
  Context context{std::make_shared<MemoryBudget>(MemoryBudget::unlimited, budget), budget};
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

TEST_F(ColumnGather, FollowsRowsThatStayInAChunkAndThenStray) {
  const Column column = random_column(make_type("i"), {900, 0, 1500, 30}, random);
  Rows rows = draw_rows(7000, column.rows(), 0);
  std::sort(rows.begin(), rows.begin() + 6000);
  for (std::size_t i = 0; i < rows.size(); i += 8) rows[i] = no_row;
  rows[1500] = 2400;
  expect_rows(take(column, rows), column, spell_rows(column), list(rows));
}

TEST_F(ColumnGather, PackedRowsMatchTheSourceInEveryLayout) {
  const std::vector<std::vector<std::size_t>> shapes = {{150}, {0, 70, 1, 0, 70, 9}};
  for (const TypePtr& type : every_layout()) {
    for (const auto& lengths : shapes) {
      expect_packs(
          {random_column(type, lengths, random), random_column(make_type("s"), {9, 141}, random),
           random_column(type, {100, 50}, random)},
          {list(draw_rows(300, 150, 0)), list(draw_rows(129, 150, 30)), list({no_row}), list({}),
           Selection::run(3, 100)});
    }
  }
}

TEST_F(ColumnGather, PackedRowsHoldTextsOfAnyLengths) {
  for (const std::size_t usual : {0, 16, 17, 48, 65, 254, 300}) {
    for (const std::size_t rare : {255, 4000, 5000}) {
      Values texts;
      for (std::size_t row = 0; row < 1100; ++row) {
        const std::size_t size = row % 50 == 7 ? rare : usual - random() % (usual / 4 + 1);
        texts.emplace_back((std::to_string(row) + std::string(size, 'x')).substr(0, size));
      }
      // The first rows say too little of the last, then too much.
      Rows growing = draw_rows(2400, texts.size(), 5), shrinking = growing;
      std::fill(growing.end() - 100, growing.end(), 7);
      std::fill(shrinking.begin() + 2200, shrinking.end(), no_row);
      expect_packs(
          {make_chunks("u", texts, random), random_column(make_type("c"), {1, 1099}, random)},
          {list(growing), list(shrinking)});
    }
  }
}

// A field's width decides the moves that copy a text. Its neighbour decides the row's padding.
TEST_F(ColumnGather, PackedRowsHoldTextFieldsOfEveryWidth) {
  for (std::size_t longest = 0; longest < 70; ++longest) {
    Values texts;
    for (std::size_t row = 0; row < 60; ++row) {
      std::string text(row % 3 == 0 ? random() % (longest + 1) : longest, ' ');
      for (char& letter : text) letter = static_cast<char>('a' + random() % 26);
      texts.push_back(row % 20 == 9 && longest % 2 == 0 ? null : Value(text));
    }
    const Column column = make_array(longest % 3 == 0 ? "U" : "u", texts);
    const std::vector<Selection> selections = {list(draw_rows(70, 60, 20)), list({59, no_row})};
    expect_packs({column}, selections);
    expect_packs({random_column(make_type("w:13"), {60}, random), column}, selections);
  }
}

TEST_F(ColumnGather, PackedRowsOfOnePlainColumnAreItsChunksInOne) {
  for (const char* format : {"c", "s", "i", "l", "d:38,0"}) {
    const Array whole = make_array(format, numbers(1, 120));
    const Column column(whole.type, {whole.slice(70, 50), whole.slice(3, 0), whole.slice(1, 60)});
    expect_packs({column}, {list(draw_rows(300, 110, 0)), list(draw_rows(300, 110, 30)),
                            list({no_row}), list({}), Selection::run(3, 100)});
  }
}

TEST_F(ColumnGather, PacksRowsOnlyIfTheyRepeatAndMemoryIsAmple) {
  const Column texts[] = {make_array("u", Values(5000, "some text"))};
  const Selection sample = list(draw_rows(50, 5000, 0));
  EXPECT_NE(cpu::make_packed_rows(context, texts, {50'000, sample}), nullptr);
  EXPECT_EQ(cpu::make_packed_rows(context, texts, {5000, sample}), nullptr);
  const auto little = std::make_shared<MemoryBudget>(100'000);
  EXPECT_EQ(cpu::make_packed_rows({little, little}, texts, {50'000, sample}), nullptr);
}

TEST_F(ColumnGather, SharesTheValuesOfViewsThatUseMuchOfThem) {
  const Column column = random_column(make_type("vu"), Sizes(200, 50), random);
  const auto shares = [&](const Column& from, const Rows& rows, Dictionaries dictionaries) {
    const Array result = take(from, rows, dictionaries);
    expect_rows(result, from, spell_rows(from), list(rows));
    return result.buffers.size() > 4;
  };
  Rows late = draw_rows(100, 100, 0);
  for (RowId& row : late) row += 9000;
  EXPECT_TRUE(shares(column, all_rows(10'000), Dictionaries::whole));
  EXPECT_TRUE(shares(column, late, Dictionaries::whole));
  EXPECT_LE(take(column, late).buffers.size(), 3 + 4);
  EXPECT_FALSE(shares(column, draw_rows(100, 10'000, 0), Dictionaries::whole));
  EXPECT_FALSE(shares(column, late, Dictionaries::used));
  Column borrowed = column;
  borrowed.chunks[180].owner = nullptr;
  EXPECT_FALSE(shares(borrowed, late, Dictionaries::whole));
  context = context.intermediate();
  EXPECT_FALSE(shares(column, late, Dictionaries::whole));
}

TEST_F(ColumnGather, SharesOnlyASlicesOwnPartOfTheValuesOfViews) {
  const Rows rows = draw_rows(90, 100, 10);
  Values texts;
  // Even rows have their values in the first buffer.
  for (int i = 0; i < 5000; ++i)
    texts.emplace_back(std::to_string(i) + std::string(i % 2 == 0 ? i % 30 : 0, 'x'));
  const Array part = make_array("vu", texts).slice(3000, 100);
  const Array shared = take(part, rows);
  expect_rows(shared, part, spell_rows(part), list(rows));
  EXPECT_EQ(take(part, all_rows(100)).bytes(28).data(), part.bytes(28).data());
  EXPECT_LT(load<std::uint64_t>(shared.buffers.back()), 100 * 34);
}

TEST_F(ColumnGather, SharedViewsOutliveTheirSource) {
  Column column = random_column(make_type("vu"), {50, 50}, random);
  const std::weak_ptr<const void> memory = column.chunks[1].owner;
  const auto expected = spell_rows(column);
  const Array result = take(column, all_rows(100));
  column.chunks.clear();
  EXPECT_FALSE(memory.expired());
  EXPECT_TRUE(spell_rows(result) == expected);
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
  EXPECT_THROW(pack({text}), ValueError);
  EXPECT_THROW(pack({{views.type, {views, views}}}), ValueError);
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
