// Dictionary and run-end columns on the device, against their rows as text.

#include <algorithm>
#include <numeric>

#include "core/layout.hpp"
#include "tests/cpp/gpu/device.hpp"
#include "tests/cpp/support/errors.hpp"
#include "tests/cpp/support/layouts.hpp"
#include "tests/cpp/support/random_keys.hpp"

namespace rabbet::test {
namespace {

using Texts = std::vector<std::string>;

TypePtr runs_of(const TypePtr& values, const char* ends = "i") {
  return nested_type("+r", {make_type(ends), values});
}

std::vector<TypePtr> encoded_types() {
  const TypePtr codes = make_type("s"), text = make_type("z");
  return {type_from("c/z"),
          type_from("L/vz"),
          type_from("S/b"),
          type_from("i/g"),
          type_from("c/w:3"),
          type_from("c/n"),
          dictionary_type(codes, text, true),
          dictionary_type(codes, type_from("c/z")),
          dictionary_type(codes, runs_of(text)),
          runs_of(text, "s"),
          runs_of(make_type("b"), "l"),
          runs_of(make_type("l")),
          runs_of(type_from("c/vz")),
          runs_of(runs_of(make_type("s")))};
}

Texts picked(const Texts& all, const std::vector<RowId>& rows) {
  Texts some;
  for (const RowId row : rows) some.push_back(row == no_row ? "null" : all[row]);
  return some;
}

/// The values as they stand, with the codes 0, 1, 2, ....
Array as_dictionary(const Array& values, bool ordered = false) {
  Array array = make_array("c", spell(values.length, [](std::size_t i) { return Value(i); }));
  array.type = dictionary_type(array.type, values.type, ordered);
  array.children = {values};
  return array;
}

class DeviceEncodings : public Device {
 protected:
  const RunOptions on_gpu{{.backend = Backend::cuda}};
};

TEST_F(DeviceEncodings, GathersOwnedAndBorrowedChunks) {
  for (const TypePtr& type : encoded_types()) {
    for (const std::vector<std::size_t>& lengths : {std::vector<std::size_t>{90}, {40, 0, 50}}) {
      SCOPED_TRACE(to_string(*type) + " in " + std::to_string(lengths.size()) + " chunks");
      const Table host = Input(random_column(type, lengths, random)).table().slice(7, 80);
      const Table device = there(host);
      std::vector<RowId> rows(130);
      for (RowId& row : rows) row = random() % 9 == 0 ? no_row : random() % 80;
      std::iota(rows.begin(), rows.begin() + 50, 20);
      const Texts expected = picked(spell_rows(host.column(0)), rows);
      for (const Table& source : {host, host.borrowed(), device, device.borrowed()}) {
        const Table taken = gather(source, rows, on_gpu);
        EXPECT_EQ(location_of(taken), location_of(source));
        EXPECT_TRUE(is_owned(taken.batches[0].columns[0]));
        EXPECT_EQ(spell_rows(back(taken)), expected);
      }
    }
  }
}

TEST_F(DeviceEncodings, AreKeysOfWholeAndStreamedCalls) {
  for (const TypePtr& type : encoded_types()) {
    if (same_type(*type, *type_from("i/g"))) continue;  // Its NaNs have many spellings.
    SCOPED_TRACE(to_string(*type));
    const Table host = Input(random_column(type, {60, 0, 1, 70}, random)).table();
    const Texts all = spell_rows(host.column(0));
    Texts firsts;
    std::uint64_t pairs = 0;
    for (const std::string& row : all) {
      if (std::ranges::count(firsts, row) == 0) firsts.push_back(row);
      pairs += row == "null" ? 0 : std::ranges::count(all, row);
    }
    for (const Table& table : {host, there(host)}) {
      EXPECT_EQ(join_size(table, table, {.hints = on_gpu.hints}), pairs);
      EXPECT_EQ(spell_rows(back(distinct(table, {}, on_gpu))), firsts);
      EXPECT_EQ(spell_rows(distinct_batches(table, {}, on_gpu, 7).collect().column(0)), firsts);
    }
  }
}

TEST_F(DeviceEncodings, AreCarriedThroughAJoinThatSpills) {
  constexpr std::size_t rows = 1500;
  const Table ids = Table::of({{"id", int64s(spell(rows, sparse))}});
  const JoinOptions options{.on = {"id"},
                            .order = Order::left,
                            .hints = on_gpu.hints,
                            .resources = {.memory_limit = 120'000}};
  const TypePtr text = make_type("z");
  for (const TypePtr& type : {type_from("s/vz"), dictionary_type(make_type("s"), text, true),
                              runs_of(type_from("c/z"))}) {
    SCOPED_TRACE(to_string(*type));
    const Column column = random_column(type, {700, 1, rows - 701}, random);
    const Table host = Table::of({{"id", ids.column(0)}, {"x", column}});
    for (const Table& table : {host.borrowed(), there(host)}) {
      JoinOptions noting = options;
      std::size_t spilled = 0;
      noting.resources.on_plan = [&](const Plan& plan) { spilled = plan.spilled_bytes; };
      EXPECT_EQ(spell_rows(join_batches(ids, table, noting).collect().column("x")),
                spell_rows(column));
      EXPECT_GT(spilled, 0U);
    }
  }
}

TEST_F(DeviceEncodings, MergesDictionariesByTheirBytesInOrder) {
  const Array first = as_dictionary(make_array("g", {1.5, -0.0}), true);
  const Array second = as_dictionary(make_array("g", {0.0, 7.0, 1.5}), true);
  const std::vector<RowId> rows = {4, 2, 1};
  const Array taken = back(gather(there(Column(first.type, {first, second})), rows)).chunks.at(0);
  EXPECT_EQ(spell_rows(taken), spell_rows(make_array("g", {1.5, 0.0, -0.0})));
  EXPECT_EQ(spell_rows(taken.children[0]), spell_rows(make_array("g", {1.5, -0.0, 0.0, 7.0})));
}

TEST_F(DeviceEncodings, SplitsWhatCodesOrRunEndsCannotCount) {
  Column coded(type_from("c/l"), {});
  for (std::size_t first = 0; first < 300; first += 100)
    coded.chunks.push_back(
        as_dictionary(int64s(spell(100, [&](auto i) { return Value(first + i); }))));
  const Column runs = random_column(runs_of(make_type("c"), "s"), {300}, random);
  for (const auto& [column, count] : {std::pair(coded, 300), std::pair(runs, 40'000)}) {
    std::vector<RowId> rows(count);
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = 299 - i % 300;
    const Column taken = back(gather(there(column), rows));
    EXPECT_GT(taken.chunks.size(), 1U);
    EXPECT_EQ(spell_rows(taken), picked(spell_rows(column), rows));
  }
}

TEST_F(DeviceEncodings, CastsBetweenAnyTwo) {
  const TypePtr text = make_type("z");
  const TypePtr types[] = {text,
                           make_type("vz"),
                           make_type("n"),
                           type_from("c/z"),
                           type_from("l/Z"),
                           type_from("c/n"),
                           dictionary_type(make_type("c"), text, true),
                           runs_of(text, "s"),
                           runs_of(type_from("c/vz"))};
  for (const TypePtr& left : types) {
    for (const TypePtr& right : types) {
      SCOPED_TRACE(to_string(*left) + " with " + to_string(*right));
      const Column a = random_column(left, {30, 5}, random), b = random_column(right, {40}, random);
      Texts expected = spell_rows(a);
      for (const std::string& row : spell_rows(b)) expected.push_back(row);
      const Result united = set_operation(SetOperation::unite, there(a), there(b), true);
      EXPECT_EQ(spell_rows(back(united)), expected);
    }
  }
}

TEST_F(DeviceEncodings, OnlyAValueInUseCanOverflowACast) {
  const Table none{{{{"key", type_from("tsn:")}}}};
  const Array days = as_dictionary(make_array("tdD", {1, 200'000}));
  const auto unite = [](const Table& a, const Table& b) {
    return set_operation(SetOperation::unite, a, b, true);
  };
  EXPECT_EQ(values_of(back(unite(there(days.slice(0, 1)), none))), Values{86'400'000'000'000});
  EXPECT_TRUE(throws<OverflowError>([&] { unite(there(days), none); }, {"200000"}));
  const Table millis{{{{"key", type_from("ttm")}}}};
  EXPECT_TRUE(throws<OverflowError>([&] { unite(there(make_array("tts", {3'000'000})), millis); }));
}

TEST_F(DeviceEncodings, RanksFollowAnOrderedDictionary) {
  const Array first = as_dictionary(make_array("u", {"low", "mid"}), true);
  const Array second = as_dictionary(make_array("u", {"low", "high", "mid"}), true);
  const Table levels = there(Table::of({{"level", Column(first.type, {first, second})}}));
  EXPECT_EQ(values_of(back(top_k(levels, {{"level"}}, 5))),
            (Values{"low", "low", "mid", "mid", "high"}));
  EXPECT_EQ(values_of(back(compare_any(levels, Comparison::gt, make_array("c/u", {"mid"})))),
            (Values{false, false, false, true, false}));
  EXPECT_TRUE(throws<ValueError>(
      [&] { compare_any(levels, Comparison::gt, make_array("u", {"none"})); }, {"not in it"}));
}

TEST_F(DeviceEncodings, RefusesBadRunEndsAndCodes) {
  std::vector<Column> columns;
  for (const Values& ends : {Values{2, 1, 6}, Values{1, 2, 3}}) {
    columns.emplace_back(
        Array{runs_of(make_type("l")), 6, 0, {}, {make_array("i", ends), int64s({7, 8, 9})}});
  }
  Array coded = as_dictionary(int64s({1, 2}));
  coded.children[0].length = 1;
  columns.push_back({coded.type, {coded, as_dictionary(int64s({3, 4}))}});
  for (const Column& bad : columns) {
    const std::vector<RowId> rows = {1, 0};
    EXPECT_TRUE(throws<ValueError>([&] { join_size(there(bad), there(bad)); }));
    EXPECT_TRUE(throws<ValueError>([&] { gather(there(bad), rows); }));
  }
}

TEST_F(DeviceEncodings, CountsTheValuesOfANestedColumn) {
  for (const TypePtr& type : every_layout()) {
    const Column column = random_column(type, {40, 9}, random);
    const auto nulls = std::ranges::count(spell_rows(column), "null");
    const Table table = there(Table::of({{"x", column}}));
    EXPECT_EQ(values_of(back(aggregate(table, {}, {{"n", AggregateFunction::count, "x"}}))),
              Values{49 - nulls})
        << to_string(*type);
  }
}

}  // namespace
}  // namespace rabbet::test
