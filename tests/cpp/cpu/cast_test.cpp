#include "cpu/gather/cast.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "core/types.hpp"
#include "kernels/bits.hpp"
#include "tests/cpp/support/errors.hpp"
#include "tests/cpp/support/layouts.hpp"
#include "tests/cpp/support/random_keys.hpp"

namespace rabbet::test {
namespace {

class Cast : public testing::Test {
 protected:
  Values cast(std::string_view from, const Values& values, const TypePtr& to) {
    const Column result = cpu::cast(context, make_chunks(from, values, random), to);
    for (const Array& chunk : result.chunks) EXPECT_TRUE(same_type(*chunk.type, *to));
    return values_of(result);
  }
  Values cast(std::string_view from, const Values& values, std::string_view to) {
    return cast(from, values, type_from(to));
  }

  BudgetPtr budget = std::make_shared<MemoryBudget>();
  Context context{budget, budget};
  Random random{1};
};

TEST_F(Cast, KeepsEveryIntegerInItsCommonTypeWithAnother) {
  for (const char* from : {"c", "s", "i", "l", "C", "S", "I", "L"}) {
    Values values = integer_limits(from);
    values.push_back(null);
    for (const std::string_view other : {"c", "s", "i", "l", "C", "S", "I", "L", "f", "d:2,0,32"}) {
      if (other == "f" && make_type(from)->width == 8) continue;
      const TypePtr type = common_type({"", make_type(from)}, {"", make_type(other)});
      EXPECT_EQ(cast(from, values, type), values) << from << " to " << to_string(*type);
    }
  }
}

TEST_F(Cast, WidensFloats) {
  const Values values = {-1.5, null, double{INFINITY}, std::nan("")};
  EXPECT_EQ(cast("f", values, "g"), values);
  EXPECT_EQ(cast("e", {0xBE00, null, 0x7C00, 0x7E00}, "f"), values);
  EXPECT_EQ(cast("e", {1}, "g"), Values{std::ldexp(1.0, -24)});
}

TEST_F(Cast, RescalesDecimals) {
  EXPECT_EQ(cast("d:4,1,32", {-25, null, 250}, "d:12,3,64"), (Values{-2500, null, 25000}));
  const Int128 e10 = 10'000'000'000;
  EXPECT_EQ(cast("c", {-3}, "d:38,30"), Values{Value(-3 * e10 * e10 * e10)});
  // -2^100 * 10^19 is -(5^19 * 2^119), which spans three limbs.
  const Array wide = cpu::cast(context, make_array("d:38,0", {Value(-(Int128{1} << 100))}),
                               make_type("d:57,19,256"));
  const Int128 high = -Int128{19'073'486'328'125} * (Int128{1} << 55);
  EXPECT_EQ(load<std::int64_t>(wide.buffers[1], 0), 0);
  EXPECT_TRUE(load<Int128>(static_cast<const char*>(wide.buffers[1]) + 8) == high);
  EXPECT_EQ(load<std::int64_t>(wide.buffers[1], 3), -1);
}

TEST_F(Cast, ChangesTimeUnits) {
  EXPECT_EQ(cast("tdD", {-1, null}, "tss:"), (Values{-86400, null}));
  EXPECT_EQ(cast("tdD", {2}, "tdm"), Values{172'800'000});
  EXPECT_EQ(cast("tts", {86399}, "ttm"), Values{86'399'000});
  EXPECT_EQ(cast("tDm", {-7}, "tDn"), Values{-7'000'000});
  EXPECT_EQ(cast("tsu:UTC", {5}, "tsu:Asia/Tokyo"), Values{5});
}

TEST_F(Cast, OverflowsOnlyForAValueThatARowHas) {
  EXPECT_TRUE(throws<OverflowError>([&] { cast("tdD", {200'000}, "tsn:"); }, {"200000", "date32"}));
  for (const auto& [from, to] : {std::pair{"tdD", "tsn:"}, {"c/tdD", "i/tsn:"}}) {
    const Array hidden = make_array(from, {200'000, null, 0}).slice(1, 2);
    EXPECT_EQ(values_of(cpu::cast(context, hidden, type_from(to))), (Values{null, 0}));
  }
}

TEST_F(Cast, MovesBetweenLayoutsAndEncodings) {
  std::vector<TypePtr> types = {nested_type("+r", {make_type("i"), make_type("z")})};
  for (const char* format : {"z", "Z", "vz", "i/z", "l/vz"}) types.push_back(type_from(format));
  auto sources = types;
  for (const char* format : {"n", "w:13", "c/Z", "c/n"}) sources.push_back(type_from(format));
  for (const TypePtr& from : sources) {
    for (const TypePtr& to : types) {
      const Column column = random_column(from, {70, 0, 1}, random);
      const Column result = cpu::cast(context, column, to);
      EXPECT_TRUE(same_type(*result.chunks[0].type, *to));
      EXPECT_TRUE(spell_rows(result) == spell_rows(column))
          << to_string(*from) << " to " << to_string(*to);
    }
  }
}

TEST_F(Cast, EncodesEachValueOnceAndNoNull) {
  const Array array = cpu::cast(context, make_array("u", {"b", null, "a", "b"}), type_from("i/u"));
  EXPECT_EQ(values_of(array.children[0]), (Values{"b", "a"}));
}

TEST_F(Cast, SplitsAChunkThatDoesNotFit) {
  const Values values = spell(300, [](std::size_t row) { return Value(row); });
  EXPECT_THROW(cpu::cast(context, int64s(values), type_from("c/l")), ChunkTooLarge);
  EXPECT_EQ(values_of(cpu::cast(context, Column(int64s(values)), type_from("c/l"))), values);
}

}  // namespace
}  // namespace rabbet::test
