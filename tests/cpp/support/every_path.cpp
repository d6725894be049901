#include "tests/cpp/support/every_path.hpp"

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "rabbet/device.hpp"
#include "rabbet/distinct.hpp"
#include "rabbet/kernels.hpp"
#include "tests/cpp/support/expected_join.hpp"
#include "tests/cpp/support/places.hpp"

namespace rabbet {

void PrintTo(const BackendStatus& status, std::ostream* out) { *out << to_string(status.backend); }

namespace test {
namespace {

/// A plan runs on as many machines as keep its input rows, in all, within this.
constexpr std::size_t rows_per_plan = 600;

std::string describe(const Candidate& candidate) {
  std::ostringstream text;
  text << to_string(candidate.strategy) << ", build " << to_string(candidate.build)
       << (candidate.distinct_prepass ? ", distinct prepass" : "");
  return text.str();
}

std::vector<std::optional<bool>> bloom_choices(const Candidate& candidate) {
  if (candidate.strategy == Strategy::hash) return {false, true};
  return {std::nullopt};
}

/// A path that silently became another would leave the first untested.
std::function<void(const Plan&)> expect_plan(Candidate candidate) {
  return [=](const Plan& plan) {
    EXPECT_EQ(plan.backend, candidate.backend);
    EXPECT_EQ(describe(plan), describe(candidate));
  };
}

std::vector<std::string> default_keys(const Table& table) {
  std::vector<std::string> keys;
  for (const Field& field : table.schema.fields) {
    if (field.name == key_name(keys.size()) || field.name == "key") keys.push_back(field.name);
  }
  return keys;
}

}  // namespace

INSTANTIATE_TEST_SUITE_P(, EveryPath, testing::ValuesIn(backends()),
                         testing::PrintToStringParamName());

void EveryPath::SetUp() {
  if (!GetParam().available) GTEST_SKIP() << GetParam().detail;
  const std::string name = testing::UnitTest::GetInstance()->current_test_info()->name();
  random.seed(std::hash<std::string>()(name) + GTEST_FLAG_GET(random_seed));
  restart_places();
}

void EveryPath::for_each_machine(std::size_t rows,
                                 const std::function<void(const RunOptions&)>& run) {
  const Backend backend = GetParam().backend;
  std::vector<RunOptions> machines;
  for (const Simd simd : instruction_sets()) {
    for (const std::size_t threads : {1, 3}) {
      machines.push_back({{.backend = backend, .simd = simd}, {.threads = threads}});
    }
  }
  if (backend != Backend::cpu) machines = {{.hints = {.backend = backend}}};
  std::ranges::shuffle(machines, random);
  if (std::getenv("RABBET_TEST_EVERY_MACHINE") == nullptr) {
    machines.resize(std::clamp<std::size_t>(rows_per_plan / (rows + 1), 1, machines.size()));
  }
  for (const RunOptions& machine : machines) {
    if (HasFailure()) return;
    SCOPED_TRACE(std::string(machine.hints.simd ? to_string(*machine.hints.simd) : "device") +
                 ", threads " + std::to_string(machine.resources.threads));
    EXPECT_NO_THROW(run(machine));
  }
}

void EveryPath::for_each_plan(const Input& left, const Input& right, const JoinOptions& options,
                              const std::function<void(const JoinOptions&)>& run) {
  JoinOptions forced = options;
  forced.hints.backend = GetParam().backend;
  Plan plan = explain(left, right, forced);
  ASSERT_FALSE(plan.candidates.empty());
  if (std::getenv("RABBET_TEST_ONE_PLAN") != nullptr)
    plan.candidates = {plan.candidates[random() % plan.candidates.size()]};
  for (const Candidate& candidate : plan.candidates) {
    for (const std::optional<bool> bloom : bloom_choices(candidate)) {
      SCOPED_TRACE(describe(candidate) + (bloom == true ? ", Bloom filter" : ""));
      for_each_machine(left.table().rows() + right.table().rows(), [&](const RunOptions& machine) {
        forced.hints = candidate.hints();
        forced.hints.bloom_filter = bloom;
        forced.hints.simd = machine.hints.simd;
        forced.resources.threads = machine.resources.threads;
        forced.resources.on_plan = expect_plan(candidate);
        run(forced);
      });
    }
  }
}

void EveryPath::expect_joins(const Input& left, const Input& right, JoinOptions options,
                             std::span<const JoinKind> kinds) {
  if (options.on.empty() && options.left_on.empty() && !options.keyless) {
    options.on = default_keys(left.table());
  }
  SCOPED_TRACE(std::to_string(left.table().rows()) + " x " + std::to_string(right.table().rows()) +
               (options.nulls_equal ? " rows, nulls_equal" : " rows"));
  ExpectedJoin expected(left, right, options);
  for (const JoinKind how : kinds) {
    options.how = how;
    expected.set_kind(how);
    for (const Order order : {Order::any, Order::left}) {
      if (order == Order::left && !pairs_rows(how)) continue;
      SCOPED_TRACE(std::string(to_string(how)) + " join, order " + std::string(to_string(order)));
      options.order = order;
      for_each_plan(expected.left(), expected.right(), options,
                    [&](const JoinOptions& forced) { expected.check(forced); });
    }
  }
}

void EveryPath::expect_distinct(const Table& table, const std::vector<std::string>& on) {
  const Table numbered = with_row_numbers(table, "row");
  std::vector<std::size_t> positions;
  positions.reserve(on.size());
  for (const std::string& name : on) positions.push_back(table.schema.position(name));
  const std::vector<RowId> firsts = reference_distinct(table, on);
  const Plan plan = distinct(numbered, on, {.hints = {.backend = GetParam().backend}}).profile();
  ASSERT_FALSE(plan.candidates.empty());
  for (const Candidate& candidate : plan.candidates) {
    SCOPED_TRACE("distinct of " + std::to_string(table.rows()) + " rows by " + describe(candidate));
    for_each_machine(table.rows() / 100, [&](RunOptions options) {
      options.hints.strategy = candidate.strategy;
      const Buffer<RowId> rows =
          distinct_rows(place(table.select(positions), options.hints), options);
      EXPECT_TRUE(same_rows(copy_to(Location::host, rows), firsts));
      const Result result = distinct(place(numbered, options.hints), on, options);
      EXPECT_EQ(result.profile().strategy, candidate.strategy);
      EXPECT_TRUE(same_rows(row_numbers(copy_to(Location::host, result).column("row")), firsts));
    });
  }
}

}  // namespace test
}  // namespace rabbet
