#include "rabbet/sweep.hpp"

#include <algorithm>

#include "rabbet/system.hpp"
#include "rabbet/workload.hpp"
#include "tests/cpp/support/errors.hpp"
#include "tests/cpp/support/reference.hpp"

namespace rabbet::test {
namespace {

class Sweep : public testing::Test {
 protected:
  std::vector<Trial> run(const SweepOptions& options = {}) const {
    return sweep(data.left, data.right, data.options, options);
  }

  WorkloadData data = generate(
      {.left_rows = 3000, .right_rows = 2000, .density = 0.5, .hit_rate = 0.5, .null_share = 0.01});
};

TEST_F(Sweep, RunsEveryCandidateAndMarksThePick) {
  const ReferenceJoin reference(data.left, data.right, data.options);
  for (const JoinKind how : every_kind) {
    data.options.how = how;
    const Plan pick = explain(data.left, data.right, data.options);
    const std::vector<Trial> trials = run();
    ASSERT_EQ(trials.size(), pick.candidates.size());
    EXPECT_TRUE(std::ranges::is_sorted(trials, {}, &Trial::seconds));
    for (const Trial& trial : trials) {
      EXPECT_TRUE(trial.executed);
      EXPECT_EQ(trial.rows, reference.rows(how).size());
    }
    ASSERT_EQ(std::ranges::count(trials, true, &Trial::chosen), 1);
    const Trial& chosen = *std::ranges::find(trials, true, &Trial::chosen);
    EXPECT_EQ(chosen.strategy, pick.strategy);
    EXPECT_EQ(chosen.build, pick.build);
    EXPECT_EQ(chosen.reason, pick.reason);
  }
}

TEST_F(Sweep, KeepsToTheHintsAndReportsEachTrialOnce) {
  std::size_t reports = 0;
  data.options.hints.build = Side::left;
  data.options.resources.on_plan = [&](const Plan&) { ++reports; };
  const std::vector<Trial> trials = run({.backends = {Backend::cpu, Backend::cpu}});
  EXPECT_EQ(reports, trials.size());
  EXPECT_EQ(std::ranges::count(trials, true, &Trial::chosen), 1);
  for (const Trial& trial : trials) EXPECT_EQ(trial.build, Side::left);
}

TEST_F(Sweep, RefusesNoRepeatsAndAnAbsentBackend) {
  EXPECT_TRUE(throws<ValueError>([&] { run({.repeats = 0}); }, {"repeats"}));
  for (const BackendStatus& status : backends()) {
    if (status.available) continue;
    EXPECT_TRUE(throws<ValueError>([&] { run({.backends = {status.backend}}); }, {status.detail}));
  }
}

TEST(SweepTable, AlignsItsColumns) {
  std::vector<Trial> trials(2);
  trials[0].strategy = Strategy::direct;
  trials[0].rows = 1200;
  trials[0].seconds = trials[0].predicted_seconds = 0.0125;
  trials[1].seconds = trials[1].predicted_seconds = 0.025;
  trials[1].distinct_prepass = trials[1].chosen = true;
  trials[1].peak_bytes = 3 << 19;
  EXPECT_EQ(to_string(trials),
            "  backend  strategy  build  prepass   predicted time     time  vs best  predicted "
            "memory   memory\n"
            "  cpu      direct    right  -                12.5 ms  12.5 ms    1.00x               "
            "0 B      0 B\n"
            "* cpu      hash      right  distinct         25.0 ms  25.0 ms    2.00x               "
            "0 B  1.5 MiB\n"
            "* the planner's pick; every plan gave the same 1,200 rows\n");
}

}  // namespace
}  // namespace rabbet::test
