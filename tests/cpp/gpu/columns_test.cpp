// Moving, gathering and casting columns on the device, against the host.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests/cpp/gpu/device.hpp"
#include "tests/cpp/support/errors.hpp"
#include "tests/cpp/support/layouts.hpp"
#include "tests/cpp/support/random_keys.hpp"

namespace rabbet::test {
namespace {

TEST_F(Device, EveryLayoutSurvivesTheRoundTrip) {
  for (const TypePtr& type : every_layout()) {
    SCOPED_TRACE(to_string(*type));
    const Column column = random_column(type, {70, 0, 1, 19}, random);
    const Table moved = there(column);
    EXPECT_EQ(location_of(moved), Location::device);
    EXPECT_EQ(spell_rows(back(moved)), spell_rows(column));
    EXPECT_EQ(spell_rows(back(moved.slice(21, 60))),
              spell_rows(Input(column).table().slice(21, 60).column(0)));
  }
}

TEST_F(Device, CopiesPassTheStagingBuffersSeveralTimes) {
  std::vector<std::int64_t> values(2'700'001);
  std::iota(values.begin(), values.end(), 7);
  const Array whole = Array::of(values);
  const Column copy = back(
      there(Column(whole.type, {whole.slice(3, 1'200'000), whole.slice(1'200'003, 1'499'998)})));
  ASSERT_EQ(copy.chunks.size(), 2U);
  EXPECT_TRUE(std::ranges::equal(copy.chunks[0].values<std::int64_t>(),
                                 std::span(values).subspan(3, 1'200'000)));
  EXPECT_TRUE(std::ranges::equal(copy.chunks[1].values<std::int64_t>(),
                                 std::span(values).subspan(1'200'003)));
}

TEST_F(Device, GathersEveryLayoutAsTheHostDoes) {
  for (const TypePtr& type : every_layout()) {
    for (const std::vector<std::size_t>& lengths : {std::vector<std::size_t>{90}, {40, 0, 50}}) {
      SCOPED_TRACE(to_string(*type) + " in " + std::to_string(lengths.size()) + " chunks");
      const Column column = random_column(type, lengths, random);
      std::vector<RowId> rows(130);
      for (RowId& row : rows) row = random() % 9 == 0 ? no_row : random() % 90;
      const Buffer<RowId> device_rows =
          copy_to(Location::device, Buffer(rows.data(), rows.size(), {}));
      const auto expected = spell_rows(gather(column, rows));
      const Table taken = gather(there(column), device_rows);
      EXPECT_EQ(location_of(taken), Location::device);
      EXPECT_EQ(spell_rows(back(taken)), expected);
      EXPECT_EQ(spell_rows(gather(column, device_rows)), expected);
    }
  }
}

TEST_F(Device, RefusesARowThatTheSourceLacks) {
  std::vector<RowId> rows = {0, no_row, 2};
  const auto device_rows = copy_to(Location::device, Buffer(rows.data(), rows.size(), {}));
  EXPECT_TRUE(throws<ValueError>([&] { gather(there(int64s({1, 2})), device_rows); }, {"row 2"}));
}

TEST_F(Device, CastsAsTheHostDoes) {
  const Values small = {0, 1, null, 100, 7}, negative = {-100, null, 0, 127, -1};
  const Values reals = {-0.0, 1.5, null, -HUGE_VAL, 0x1p100};
  const Values texts = {"", "twelve bytes", null, "thirteen bytes", "a"};
  const std::tuple<const char*, Values, const char*> casts[] = {{"c", negative, "l"},
                                                                {"C", small, "L"},
                                                                {"c", negative, "S"},
                                                                {"L", small, "c"},
                                                                {"l", negative, "L"},
                                                                {"s", negative, "f"},
                                                                {"i", negative, "g"},
                                                                {"f", reals, "g"},
                                                                {"c", negative, "d:9,2,32"},
                                                                {"d:10,1", negative, "d:30,22"},
                                                                {"d:38,0", negative, "d:70,30,256"},
                                                                {"tdD", negative, "tsn:"},
                                                                {"tts", small, "ttm"},
                                                                {"tDs", negative, "tDu"},
                                                                {"u", texts, "U"},
                                                                {"vu", texts, "u"},
                                                                {"u", texts, "vu"},
                                                                {"c/u", texts, "U"},
                                                                {"u", texts, "c/u"}};
  for (const auto& [from, values, other] : casts) {
    SCOPED_TRACE(std::string(from) + " with " + other);
    const Table source = Input(make_array(from, values)).table();
    const Table none{{{{"key", type_from(other)}}}};
    const Result united = set_operation(SetOperation::unite, there(source), none, true);
    EXPECT_EQ(spell_rows(back(united)),
              spell_rows(set_operation(SetOperation::unite, source, none, true).column(0)));
  }
}

TEST_F(Device, ACastThatOverflowsNamesTheValue) {
  const Table none{{{{"key", type_from("tsn:")}}}};
  EXPECT_TRUE(throws<OverflowError>(
      [&] { set_operation(SetOperation::unite, there(make_array("tdD", {200'000})), none, true); },
      {"200000"}));
}

TEST_F(Device, RefusesCodesAndOffsetsThatPointOutside) {
  const std::int8_t codes[] = {0, 2};
  Array dictionary = make_array("c/u", {"a", "b"});
  dictionary.buffers[1] = codes;
  dictionary.children[0].length = 2;
  const std::int32_t offsets[] = {0, 1'000'000, 2};
  Array texts = make_array("u", {"a", "b"});
  texts.buffers[1] = offsets;
  const std::uint32_t views[] = {20, 0, 5, 0, 1, 'b', 0, 0};
  Array viewed = make_array("vu", {"a", "b"});
  viewed.buffers[1] = views;
  for (const Array& bad : {dictionary, texts, viewed}) {
    const std::vector<RowId> rows = {1, 0};
    EXPECT_TRUE(throws<ValueError>([&] { join_size(there(bad), there(bad)); }));
    EXPECT_TRUE(throws<ValueError>([&] { gather(there(bad), rows); }));
  }
}

TEST_F(Device, PartitionsAsTheHostDoes) {
  const std::pair<const char*, Spelling> types[] = {
      {"l", sparse}, {"g", dense}, {"d:38,3", dense}, {"u", any_text}, {"s/vu", any_text}};
  for (const auto& [format, spelling] : types) {
    SCOPED_TRACE(format);
    const Table table = with_row_numbers(
        key_table({make_chunks(format, draw({300, 200, spelling, 0.1}, random), random),
                   make_array("C", draw_from({1, 2}, 300, random))}),
        "row");
    const auto expected = partition(table, {"k0", "k1"}, 7);
    const auto parts = partition(there(table), {"k0", "k1"}, 7);
    for (std::size_t part = 0; part < expected.size(); ++part) {
      EXPECT_EQ(rows_of(copy_to(Location::host, parts[part])), rows_of(expected[part]));
    }
  }
}

TEST_F(Device, GivesDenseArraysForArrayLibraries) {
  const Buffer<std::byte> flags = dense_on_device(make_chunks("b", {1, 0, null, 1}, random));
  EXPECT_EQ(values_of(back(on_device(reinterpret_cast<std::uint8_t*>(flags.data()), flags.size()))),
            (Values{1, 0, 0, 1}));
  std::vector<RowId> rows = {5, no_row, no_row - 2};
  EXPECT_EQ(values_of(back(signed_on_device({rows.data(), rows.size(), {}}))),
            (Values{5, -1, no_row - 2}));
}

}  // namespace
}  // namespace rabbet::test
