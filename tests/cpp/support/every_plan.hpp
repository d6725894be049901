#pragma once

#include <functional>

#include "rabbet/error.hpp"
#include "tests/cpp/support/every_path.hpp"

namespace rabbet::test {

/// For operations that return a `Result`, whose plan lists the other ways to run them.
class EveryPlan : public EveryPath {
 protected:
  /// Calls `run` without hints, then with each candidate of its plan on each machine.
  void for_each_candidate(std::size_t rows, const std::function<Plan(const RunOptions&)>& run) {
    const Plan plan = run({.hints = {.backend = GetParam().backend}});
    ASSERT_FALSE(plan.candidates.empty());
    for (const Candidate& candidate : plan.candidates) {
      SCOPED_TRACE(std::string(to_string(candidate.strategy)) + " on the " +
                   std::string(to_string(candidate.build)));
      for_each_machine(rows, [&](RunOptions options) {
        const auto simd = options.hints.simd;
        options.hints = candidate.hints();
        options.hints.simd = simd;
        try {
          EXPECT_EQ(run(options).strategy, candidate.strategy);
        } catch (const ValueError& error) {
          // Only the chosen candidate has been checked against all the rows.
          if (candidate.strategy == plan.strategy || candidate.strategy == Strategy::hash) throw;
          EXPECT_NE(std::string_view(error.what()).find("hints"), std::string_view::npos);
        }
      });
    }
  }
};

}  // namespace rabbet::test
