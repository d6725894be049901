#include "tests/cpp/support/errors.hpp"

#include "rabbet/rabbet.hpp"
#include "tests/cpp/support/every_path.hpp"
#include "tests/cpp/support/random_keys.hpp"

namespace rabbet::test {
namespace {

class JoinErrors : public testing::Test {
 protected:
  /// `explain` must refuse whatever `join` would for these names, types and hints.
  template <class ErrorType>
  void expect_refusal(const JoinOptions& options, std::initializer_list<std::string_view> words) {
    EXPECT_TRUE(throws<ErrorType>([&] { join(left, right, options); }, words));
    EXPECT_TRUE(throws<ErrorType>([&] { explain(left, right, options); }, words));
  }

  Table left = Table::of(
      {{"id", int64s({INT64_MAX, 0, INT64_MIN})}, {"name", make_array("u", {"a", "b", "c"})}});
  Table right = Table::of({{"id", int64s({5, INT64_MIN, INT64_MAX})}, {"size", int64s({1, 2, 3})}});
};

TEST_F(JoinErrors, AnUnknownColumnIsNamedWithItsSide) {
  expect_refusal<KeyError>({.on = {"name"}}, {"'name'", "right"});
  expect_refusal<KeyError>({.left_on = {"idd"}, .right_on = {"id"}}, {"'idd'", "left"});
  expect_refusal<KeyError>({.on = {"id"}, .where = {{"id", Comparison::lt, "sise"}}}, {"'sise'"});
  expect_refusal<KeyError>({.on = {"id"}, .select = {"nome"}}, {"'nome'"});
}

TEST_F(JoinErrors, KeysMustBeNamedOneWayAndPairUp) {
  EXPECT_TRUE(throws<ValueError>([&] { join(left, right, {}); }, {"key"}));
  expect_refusal<ValueError>({.left_on = {"id", "name"}, .right_on = {"id"}}, {"left_on"});
  expect_refusal<ValueError>({.on = {"id"}, .left_on = {"id"}, .right_on = {"id"}}, {"left_on"});
  expect_refusal<ValueError>({.keyless = true}, {"semi"});
  EXPECT_TRUE(throws<ValueError>([&] { join_indices(left, int64s({1})); }));
  EXPECT_TRUE(throws<ValueError>(
      [&] { join_indices(left, right, {.on = {"id"}, .how = JoinKind::mark}); }, {"mark"}));
}

TEST_F(JoinErrors, TypesThatCannotBeComparedNameBothColumns) {
  expect_refusal<TypeError>({.left_on = {"name"}, .right_on = {"size"}},
                            {"'name'", "string", "'size'", "int64"});
  expect_refusal<TypeError>({.on = {"id"}, .where = {{"name", Comparison::lt, "size"}}},
                            {"'name'", "'size'"});
}

TEST_F(JoinErrors, ANestedColumnIsNoKey) {
  const Array field = int64s({1, 2, 3});
  const Array nested{make_type("+s", {{"x", field.type}}), 3, 0, {nullptr}, {field}};
  left = right = Table::of({{"point", nested}});
  expect_refusal<TypeError>({.on = {"point"}}, {"'point'", "struct"});
  EXPECT_TRUE(throws<TypeError>([&] { distinct(left); }, {"'point'"}));
  EXPECT_TRUE(throws<TypeError>([&] { JoinTable{left}; }, {"'point'"}));
}

TEST_F(JoinErrors, ASuffixedNameThatIsTakenIsNeverOverwritten) {
  left = with_column(with_column(left, "size", left.column("id")), "size_right", left.column("id"));
  expect_refusal<ValueError>({.on = {"id"}}, {"'size_right'", "suffix"});
  EXPECT_EQ(join(left, right, {.on = {"id"}, .select = {"name"}}).rows(), 2U);
}

TEST_F(JoinErrors, AnImpossibleHintSaysWhy) {
  const auto hinted = [](const Hints& hints) { return JoinOptions{.on = {"id"}, .hints = hints}; };
  expect_refusal<ValueError>(hinted({.strategy = Strategy::direct}), {"direct", "sparse"});
  expect_refusal<ValueError>(hinted({.strategy = Strategy::merge}), {"merge"});
  expect_refusal<ValueError>(hinted({.strategy = Strategy::index}), {"index"});
  expect_refusal<ValueError>(hinted({.distinct_prepass = true}), {"prepass", "semi"});
  expect_refusal<ValueError>(hinted({.strategy = Strategy::hash, .exclude = {Strategy::hash}}),
                             {"hash", "exclude"});
  const Simd foreign = instruction_sets().back() == Simd::neon ? Simd::avx2 : Simd::neon;
  expect_refusal<ValueError>(hinted({.simd = foreign}), {to_string(foreign)});
  for (const BackendStatus& status : backends()) {
    if (status.available) continue;
    expect_refusal<ValueError>(hinted({.backend = status.backend}), {status.detail});
  }
}

TEST_F(JoinErrors, AStoppedCallIsCancelled) {
  std::stop_source source;
  source.request_stop();
  EXPECT_TRUE(throws<Cancelled>(
      [&] { join(left, right, {.on = {"id"}, .resources = {.stop = source.get_token()}}); }));
}

TEST(TooLargeResult, IsRefusedWithItsRowsAndHeaviestKey) {
  const std::vector<std::int64_t> keys(1'000'000, 4711);
  EXPECT_TRUE(
      throws<MemoryError>([&] { join_indices(keys, keys); }, {"1,000,000,000,000", "4711"}));
  EXPECT_TRUE(throws<MemoryError>([&] { join(keys, keys, {.on = {"key"}}); },
                                  {"1,000,000,000,000", "4711"}));
}

TEST(Spelling, AnUnknownWordListsTheChoices) {
  for (const JoinKind how : every_kind) EXPECT_EQ(parse<JoinKind>(to_string(how)), how);
  EXPECT_TRUE(throws<ValueError>([] { parse<JoinKind>("outer"); }, {"'outer'", "'full'"}));
}

TEST_P(EveryPath, ValidateNamesARepeatedKeyAndItsRows) {
  using enum Cardinality;
  // NULLs match nothing, so they may repeat. The repeated key need not match either.
  const Array unique = int64s({null, 10, 20, null, 30});
  const Array repeated = int64s({10, 20, 30, 4711, 40, 50, 60, 4711});
  const auto expect_failure = [&](const Array& left, const Array& right, Cardinality validate,
                                  const char* side) {
    for_each_plan(left, right, {.on = {"key"}}, [&](JoinOptions options) {
      options.validate = validate;
      EXPECT_TRUE(throws<ValueError>([&] { join(left, right, options); }, {"4711", "3", side}));
    });
  };
  expect_failure(unique, repeated, many_to_one, "right");
  expect_failure(unique, repeated, one_to_one, "right");
  expect_failure(repeated, unique, one_to_many, "left");
  expect_failure(repeated, unique, one_to_one, "left");
  expect_joins(unique, repeated, {.validate = one_to_many});
  expect_joins(repeated, unique, {.validate = many_to_one});
  expect_joins(unique, unique, {.validate = one_to_one});
  EXPECT_TRUE(throws<ValueError>(
      [&] { join_size(unique, unique, {.nulls_equal = true, .validate = one_to_one}); }, {"NULL"}));
}

}  // namespace
}  // namespace rabbet::test
