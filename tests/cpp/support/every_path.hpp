#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "rabbet/join.hpp"
#include "rabbet/options.hpp"
#include "rabbet/system.hpp"
#include "tests/cpp/support/arrays.hpp"
#include "tests/cpp/support/reference.hpp"

namespace rabbet::test {

/// Runs a `TEST_P(EveryPath, ...)` on each backend, and skips those that are absent. The paths come
/// from `explain` and `instruction_sets`, so a new strategy is covered as soon as it is offered.
///
/// A machine is an instruction set and a thread count. Small inputs run each plan on every machine.
/// Larger ones run it on fewer, drawn at random, unless `RABBET_TEST_EVERY_MACHINE` is set.
class EveryPath : public testing::TestWithParam<BackendStatus> {
 protected:
  void SetUp() override;

  /// The loops below name the path in any failure, and stop at the first.
  void for_each_machine(std::size_t rows, const std::function<void(const RunOptions&)>& run);

  /// Calls `run` with each candidate forced, with and without the Bloom filter, on each machine.
  void for_each_plan(const Input& left, const Input& right, const JoinOptions& options,
                     const std::function<void(const JoinOptions&)>& run);

  /// Compares `join`, `join_indices`, `join_size` and `isin` with the reference, for each kind,
  /// order, plan and machine. If no keys are named, they are the columns called "k0", "k1", ....
  void expect_joins(const Input& left, const Input& right, JoinOptions options = {},
                    std::span<const JoinKind> kinds = every_kind);

  /// Compares `distinct` and `distinct_rows` with the reference, for each strategy and machine.
  void expect_distinct(const Table& table, const std::vector<std::string>& on);

  /// Seeded from the test's name and `--gtest_random_seed`, so each test is repeatable alone.
  Random random;
};

}  // namespace rabbet::test

namespace rabbet {
void PrintTo(const BackendStatus& status, std::ostream* out);
}
