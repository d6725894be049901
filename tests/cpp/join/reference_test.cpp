#include "tests/cpp/support/reference.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "tests/cpp/support/random_keys.hpp"

namespace rabbet::test {
namespace {

TEST(Reference, ComparesNumbersExactly) {
  constexpr std::int64_t big = std::int64_t{1} << 54;
  EXPECT_EQ(Value(big), Value(0x1p54));
  EXPECT_GT(Value(big + 1), Value(0x1p54));
  EXPECT_GT(Value(0x1p63), Value(INT64_MAX));
  EXPECT_LT(Value(-1), Value(UINT64_MAX));
  EXPECT_EQ(Value(-0.0), Value(0.0));
  EXPECT_EQ(Value(std::nan("1")), Value(-std::nan("2")));
  EXPECT_GT(Value(std::nan("")), Value(HUGE_VAL));
}

TEST(Reference, GivesEachKindItsRows) {
  const ReferenceJoin reference(key_table({int64s({1, 2, null})}), key_table({int64s({3, 1, 1})}),
                                {.on = {"k0"}});
  constexpr RowId no = no_row;
  EXPECT_EQ(reference.rows(JoinKind::inner), (RowPairs{{0, 1}, {0, 2}}));
  EXPECT_EQ(reference.rows(JoinKind::left), (RowPairs{{0, 1}, {0, 2}, {1, no}, {2, no}}));
  EXPECT_EQ(reference.rows(JoinKind::right), (RowPairs{{0, 1}, {0, 2}, {no, 0}}));
  EXPECT_EQ(reference.rows(JoinKind::full), (RowPairs{{0, 1}, {0, 2}, {1, no}, {2, no}, {no, 0}}));
  EXPECT_EQ(reference.rows(JoinKind::semi), (RowPairs{{0, no}}));
  EXPECT_EQ(reference.rows(JoinKind::anti), (RowPairs{{1, no}, {2, no}}));
  EXPECT_EQ(reference.rows(JoinKind::not_in), (RowPairs{{1, no}}));
  EXPECT_EQ(reference.marks(), (Values{1, 0, null}));
}

TEST(Reference, ItsIndexAgreesWithItsNestedLoop) {
  Random random(1);
  for (int round = 0; round < 60; ++round) {
    const auto side = [&] {
      const Draws draws{random() % 40, 5, dense, 0.1};
      const auto column = [&] { return int64s(draw(draws, random)); };
      return key_table({column(), column(), column(), column()});
    };
    const Table left = side();
    const Table right = side();
    JoinOptions options{.on = {"k0", "k1", "k2"}, .nulls_equal = round % 4 == 0};
    options.on.resize(1 + round % 3);
    if (round % 5 < 2) options.where = {{"k3", Comparison::lt, "k3"}};
    const ReferenceJoin looped(left, right, options);
    const ReferenceJoin indexed(left, right, options, 0);
    EXPECT_EQ(indexed.rows(JoinKind::full), looped.rows(JoinKind::full));
    EXPECT_EQ(indexed.marks(), looped.marks());
  }
}

TEST(Reference, ReadsBackWhatTheBuildersWrite) {
  Random random(1);
  for (const char* format : {"c", "i", "l", "g", "d:38,0", "s/l"}) {
    const Values values = draw({100, 50, dense, 0.2}, random);
    EXPECT_EQ(values_of(make_chunks(format, values, random)), values) << format;
  }
  for (const char* format : {"u", "U", "vu", "z", "C/vu"}) {
    const Values values = draw({100, 100, any_text, 0.2}, random);
    EXPECT_EQ(values_of(make_chunks(format, values, random)), values) << format;
  }
}

}  // namespace
}  // namespace rabbet::test
