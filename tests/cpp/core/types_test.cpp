#include "core/types.hpp"

#include <gtest/gtest.h>

#include <array>

#include "tests/cpp/support/errors.hpp"
#include "tests/cpp/support/layouts.hpp"

namespace rabbet::test {
namespace {

Field field(std::string_view format, const char* name = "k") { return {name, type_from(format)}; }

Field extension(const char* name, std::string_view format) {
  auto type = std::make_shared<Type>(*type_from(format));
  type->extension = name;
  return {"k", type};
}

TEST(Types, HaveReadableNames) {
  EXPECT_EQ(to_string(*type_from("c/u")), "dictionary<string>");
  EXPECT_EQ(to_string(*make_type("tsu:+01:00")), "timestamp[us, +01:00]");
  EXPECT_EQ(to_string(*nested_type("+w:2", {make_type("d:5,-2")})),
            "fixed_list<decimal(5, -2)>[2]");
}

TEST(Types, RefuseFormatsAndChildrenThatArrowLacks) {
  for (const char* format : {"", "q", "ll", "w:", "w:-1", "w:3,", "d:39,0", "d:5", "d:5,1,24",
                             "tsx:", "+us:1,1", "+ud:128"}) {
    EXPECT_THROW(make_type(format), TypeError) << format;
  }
  for (const char* format : {"l", "+m", "+r", "+us:1,2"}) {
    EXPECT_THROW(nested_type(format, {make_type("l")}), ValueError) << format;
  }
  EXPECT_THROW(type_from("f/u"), TypeError);
}

TEST(Types, AreTheSameOnlyIfTheirArraysAreInterchangeable) {
  const auto types = every_layout(), again = every_layout();
  for (std::size_t i = 0; i < types.size(); ++i) {
    for (std::size_t j = 0; j < types.size(); ++j)
      EXPECT_EQ(same_type(*types[i], *again[j]), i == j);
  }
  EXPECT_TRUE(same_type(*make_type("d:5,2"), *make_type("d:5,2,128")));
}

TEST(Types, CompareWithinTheirFamilyAlone) {
  const std::vector<std::vector<const char*>> families = {
      {"c", "L", "g", "i/s"}, {"b"},   {"u", "U", "vu", "c/u"},   {"z", "vz", "w:2", "w:3"},
      {"tdD", "tdm", "tsn:"}, {"tiM"}, {"tss:UTC", "tsu:+01:00"}, {"tts", "ttn"},
      {"tDs", "tDn"},         {"tin"}};
  for (const auto& one : families) {
    for (const char* a : one) {
      EXPECT_NO_THROW(check_comparable(field(a), field("n")));
      for (const auto& other : families) {
        for (const char* b : other) {
          const auto check = [&] { check_comparable(field(a, "one"), field(b, "two")); };
          EXPECT_EQ(bool(throws<TypeError>(check, {"'one'", "'two'"})), &one != &other) << a << b;
        }
      }
    }
  }
  EXPECT_NO_THROW(check_comparable(field("L"), field("d:5,2")));
  EXPECT_THROW(check_comparable(field("d:5,2"), field("c/f")), TypeError);
}

TEST(Types, CompareAnExtensionOnlyWithItself) {
  const Field id = extension("id", "l");
  EXPECT_NO_THROW(check_comparable(id, {"k", dictionary_type(make_type("i"), id.type)}));
  EXPECT_NO_THROW(check_comparable(field("n"), id));
  EXPECT_THROW(check_comparable(id, field("l")), TypeError);
  EXPECT_THROW(check_comparable(id, extension("other", "l")), TypeError);
  const Field coded = extension("coded", "c/u");
  EXPECT_THROW(check_comparable(coded, field("u")), TypeError);
  EXPECT_EQ(common_type(coded, coded), coded.type);
}

TEST(Types, SayWhichCannotBeKeysOrOrdered) {
  const Field list{"tags", nested_type("+l", {make_type("l")})};
  EXPECT_TRUE(throws<TypeError>([&] { check_key(list); }, {"'tags'", "list<int64>"}));
  EXPECT_THROW(check_comparable(list, list), TypeError);
  EXPECT_NO_THROW(check_key(field("tin")));
  EXPECT_THROW(check_orderable(field("c/tin")), TypeError);
  EXPECT_NO_THROW(check_orderable(field("c/u")));
}

TEST(Types, HaveACommonTypeThatHoldsBoth) {
  using Case = std::array<const char*, 3>;
  for (const auto& [left, right, both] : {Case{"i", "l", "l"},
                                          {"l", "I", "l"},
                                          {"C", "c", "s"},
                                          {"S", "I", "I"},
                                          {"L", "c", "d:20,0"},
                                          {"s", "e", "f"},
                                          {"f", "i", "g"},
                                          {"d:4,1", "d:6,2", "d:6,2"},
                                          {"d:9,2,32", "i", "d:12,2,64"},
                                          {"d:38,0", "d:38,10", "d:48,10,256"},
                                          {"tdD", "tdm", "tdm"},
                                          {"tdD", "tss:", "tss:"},
                                          {"tss:", "tdm", "tsm:"},
                                          {"tss:Asia/Tokyo", "tsu:UTC", "tsu:Asia/Tokyo"},
                                          {"ttn", "tts", "ttn"},
                                          {"u", "U", "U"},
                                          {"vu", "U", "vu"},
                                          {"w:2", "w:3", "z"},
                                          {"u", "c/u", "u"},
                                          {"c/u", "c/u", "i/u"},
                                          {"I/s", "l", "I/l"},
                                          {"n", "c/u", "c/u"},
                                          {"tin", "n", "tin"}}) {
    const TypePtr type = common_type(field(left), field(right));
    EXPECT_TRUE(same_type(*type, *type_from(both))) << left << " " << right << " " << type->format;
  }
  for (const auto& pair : {std::pair{"l", "g"}, {"d:76,0,256", "d:2,1"}, {"u", "l"}}) {
    EXPECT_TRUE(throws<TypeError>(
        [&] { common_type(field(pair.first, "a"), field(pair.second, "b")); }, {"'a'", "'b'"}));
  }
}

}  // namespace
}  // namespace rabbet::test
