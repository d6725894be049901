#include "rabbet/arrow.hpp"

#include <gtest/gtest.h>

#include <cerrno>
#include <functional>

#include "tests/cpp/support/errors.hpp"
#include "tests/cpp/support/layouts.hpp"

namespace rabbet::test {
namespace {

using Damage = std::function<void(ArrowArray&)>;

struct Exported {
  explicit Exported(const Array& source) { export_array(source, &schema, &array); }
  Column column() { return import_column(&schema, &array); }
  Table table() { return import_table(&schema, &array); }

  ArrowSchema schema;
  ArrowArray array;
};

Table round_trip(const Table& table) {
  ArrowArrayStream stream;
  export_table(table, &stream);
  Table result = import_table(&stream);
  EXPECT_EQ(stream.release, nullptr);
  return result;
}

Array record(const std::vector<Array>& columns) {
  std::vector<TypePtr> types;
  for (const Array& column : columns) types.push_back(column.type);
  return {nested_type("+s", types), columns[0].length, 0, {nullptr}, columns};
}

/// The import must throw, and still release everything.
void expect_refused(const Array& source, const Damage& damage, std::string_view word) {
  const long holders = source.owner.use_count();
  Exported exported(record({source}));
  damage(*exported.array.children[0]);
  EXPECT_TRUE(throws<ValueError>([&] { exported.table(); }, {"'f0'", word}));
  EXPECT_FALSE(exported.schema.release || exported.array.release);
  EXPECT_EQ(source.owner.use_count(), holders);
}

TEST(Arrow, CarriesEveryLayout) {
  Random random(1);
  for (const TypePtr& type : every_layout()) {
    const Column column = random_column(type, {70, 0, 3}, random);
    ArrowArrayStream stream;
    export_column(column, &stream);
    const Table table = round_trip(Table::of({{"a", import_column(&stream)}}));
    EXPECT_TRUE(same_type(*table.schema.fields[0].type, *type)) << to_string(*type);
    EXPECT_TRUE(spell_rows(table.column("a")) == spell_rows(column)) << to_string(*type);
  }
}

TEST(Arrow, CarriesMetadataFlagsAndExtensions) {
  auto type = std::make_shared<Type>(*dictionary_type(make_type("c"), make_type("u"), true));
  type->extension = "colour";
  type->extension_metadata = std::string("a\0b", 3);
  const std::string metadata("\1\0\0\0\1\0\0\0k\2\0\0\0vv", 15);
  const Field field = round_trip({{{{"name", type, false, metadata}}}, {}}).schema.fields[0];
  EXPECT_TRUE(same_type(*field.type, *type));
  EXPECT_EQ(field.name, "name");
  EXPECT_EQ(field.metadata, metadata);
  EXPECT_FALSE(field.nullable);
}

TEST(Arrow, LetsEachColumnGoOnItsOwn) {
  Array kept = int64s({1}), dropped = int64s({2});
  const void* data = kept.buffers[1];
  const std::weak_ptr kept_memory = kept.owner, dropped_memory = dropped.owner;
  Exported exported(record({kept, dropped}));
  kept = dropped = {};
  const Column column = exported.table().column(0);
  EXPECT_EQ(column.chunks[0].buffers[1], data);
  EXPECT_FALSE(kept_memory.expired());
  EXPECT_TRUE(dropped_memory.expired());
}

TEST(Arrow, AppliesABatchsOwnOffset) {
  const Table table = Exported(record({int64s({0, 1, 2, 3}).slice(1, 3)}).slice(1, 1)).table();
  EXPECT_EQ(values_of(table.column(0)), Values{2});
}

TEST(Arrow, DropsValidityOnlyWhenThereAreNoNulls) {
  const Array source = int64s({null, 1});
  EXPECT_EQ(Exported(source.slice(1, 1)).column().chunks[0].buffers[0], nullptr);
  Exported unknown(source);
  EXPECT_EQ(std::exchange(unknown.array.null_count, -1), 1);
  EXPECT_EQ(values_of(unknown.column()), (Values{null, 1}));
}

TEST(Arrow, AcceptsAbsentBuffersWhereNothingIsStored) {
  Exported empty(make_array("u", {})), blank(make_array("u", {""}));
  empty.array.buffers[1] = empty.array.buffers[2] = blank.array.buffers[2] = nullptr;
  EXPECT_EQ(empty.column().chunks[0].values<std::int32_t>().data()[0], 0);
  EXPECT_EQ(values_of(blank.column()), Values{""});
}

TEST(Arrow, AlignsUnalignedValues) {
  alignas(8) char bytes[17] = {0, 5, 0, 0, 0, 0, 0, 0, 0, 6};
  const Column column = Exported({make_type("l"), 1, 1, {nullptr, bytes + 1}}).column();
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(column.chunks[0].buffers[1]) % 8, 0);
  EXPECT_EQ(values_of(column), Values{6});
}

TEST(Arrow, RefusesMalformedArraysWithoutALeak) {
  const Array text = make_array("u", {"a", "b"});
  const std::int32_t negative[] = {-1, 0, 0}, backward[] = {2, 1, 0}, beyond[] = {0, 1, 3};
  expect_refused(
      text, [](auto& a) { a.n_buffers = 2; }, "number of buffers");
  expect_refused(
      text, [](auto& a) { a.n_children = 1; }, "number of children");
  expect_refused(
      text, [](auto& a) { a.length = -1; }, "negative");
  expect_refused(
      text, [](auto& a) { a.offset = INT64_MAX; }, "long");
  expect_refused(
      text, [](auto& a) { a.length = 1; }, "shorter");
  expect_refused(
      text, [](auto& a) { a.null_count = 1; }, "validity");
  expect_refused(
      text, [](auto& a) { a.null_count = 3; }, "null count");
  expect_refused(
      text, [](auto& a) { a.buffers[2] = nullptr; }, "missing");
  expect_refused(
      text, [](auto& a) { a.release(&a); }, "released");
  expect_refused(
      text, [&](auto& a) { a.buffers[1] = negative; }, "offsets");
  expect_refused(
      text, [&](auto& a) { a.buffers[1] = backward; }, "offsets");
  expect_refused(
      make_array("c/u", {"a"}), [](auto& a) { a.dictionary = nullptr; }, "dictionary");
  expect_refused(
      {nested_type("+l", {text.type}), 2, 0, {nullptr, beyond}, {text}, text.owner}, [](auto&) {},
      "offsets");
  Random random(1);
  for (const TypePtr& type : {nested_type("+s", {text.type}), nested_type("+w:2", {text.type}),
                              nested_type("+r", {make_type("i"), text.type})}) {
    expect_refused(
        random_array(type, 30, random), [](auto& a) { a.children[0]->length = 1; }, "");
  }
}

TEST(Arrow, RefusesWhatIsNotATable) {
  EXPECT_THROW(Exported(int64s({1})).table(), TypeError);
  Array rows = record({int64s({1})});
  rows.buffers[0] = "";
  EXPECT_TRUE(throws<ValueError>([&] { Exported(rows).table(); }, {"NULL"}));
  ArrowArrayStream released{};
  EXPECT_THROW(import_table(&released), ValueError);
  EXPECT_THROW(import_table(nullptr, nullptr), ValueError);
}

TEST(Arrow, RefusesTypesNestedMoreThan64Deep) {
  Array array = int64s({1});
  for (int depth = 0; depth < 64; ++depth) array = record({array});
  EXPECT_EQ(Exported(array).column().rows(), 1);
  EXPECT_TRUE(throws<ValueError>([&] { Exported(record({array})).column(); }, {"64"}));
}

TEST(Arrow, PassesOnTheFailureOfAStream) {
  const Table table = Table::of({{"a", int64s({1})}});
  int calls = 0;
  const auto next = [&] { return ++calls == 1 ? table.batches[0] : throw MemoryError("no room"); };
  ArrowArrayStream stream;
  export_stream({table.schema, next}, &stream);
  BatchStream batches = import_stream(&stream);
  EXPECT_EQ(calls, 0);
  EXPECT_EQ(batches.next()->rows, 1);
  for (int i = 0; i < 2; ++i) EXPECT_TRUE(throws<IoError>([&] { batches.next(); }, {"no room"}));

  export_stream({table.schema, next}, &stream);
  ArrowArray array;
  EXPECT_EQ(stream.get_next(&stream, &array), ENOMEM);
  stream.release(&stream);
}

}  // namespace
}  // namespace rabbet::test
