#include "rabbet/table.hpp"

#include <gtest/gtest.h>

#include "tests/cpp/support/errors.hpp"
#include "tests/cpp/support/layouts.hpp"

namespace rabbet::test {
namespace {

TEST(Tables, AlignColumnsThatAreChunkedDifferently) {
  Random random(1);
  const Column a = random_column(make_type("l"), {0, 5, 0, 7}, random);
  const Column b = random_column(make_type("z"), {3, 9, 0}, random);
  const Table table = Table::of({{"a", a}, {"b", b}});
  EXPECT_EQ(table.batches.size(), 3);
  EXPECT_EQ(spell_rows(table.column("a")), spell_rows(a));
  const auto all = spell_rows(b);
  for (std::size_t first = 0; first <= 12; ++first) {
    for (std::size_t count = 0; first + count <= 12; ++count) {
      EXPECT_EQ(spell_rows(table.slice(first, count).column("b")),
                std::vector(all.begin() + first, all.begin() + first + count));
    }
  }
  EXPECT_THROW(table.slice(12, 1), ValueError);
}

TEST(Tables, NameTheColumnAtFault) {
  const Array one = int64s({1});
  EXPECT_TRUE(throws<ValueError>([&] { Table::of({{"a", one}, {"b", int64s({})}}); }, {"'b'"}));
  EXPECT_TRUE(throws<TypeError>([&] { Table::of({{"a", {make_type("i"), {one}}}}); }, {"'a'"}));
  const Schema schema = Table::of({{"a", one}, {"a", one}, {"b", one}}).schema;
  EXPECT_EQ(schema.position("b"), 2);
  EXPECT_TRUE(
      throws<KeyError>([&] { schema.position("c", "the left"); }, {"the left", "'c'", "'b'"}));
  EXPECT_TRUE(throws<ValueError>([&] { schema.position("a"); }, {"several", "'a'"}));
}

TEST(Tables, BorrowedHaveNoOwnerAtAnyDepth) {
  const Table table = Table::of({{"a", make_array("i/u", {"x"})}});
  const Array array = table.borrowed().batches[0].columns[0];
  EXPECT_FALSE(array.owner || array.children[0].owner);
  EXPECT_EQ(values_of(array), Values{"x"});
}

}  // namespace
}  // namespace rabbet::test
