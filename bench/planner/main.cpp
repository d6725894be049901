// Measures how near the planner's picks come to the best forced plans, and what planning costs.

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <functional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "bench/planner/grid.hpp"
#include "rabbet/error.hpp"
#include "rabbet/sweep.hpp"

namespace rabbet::bench {
namespace {

constexpr const char* usage =
    R"(Runs every plan of a grid of joins, and compares the planner's pick with the quickest.

  --seed=N     The grid's sizes, shapes and data (1)
  --shapes=N   How many shapes (144)
  --only=N     Only the shape of this number
  --repeats=N  Timed runs of each plan; outliers get more (3)
  --threads=N  0 means every core (0)
  --plans=1    Prints every plan of every shape, not only the outliers
)";

constexpr double tolerance = 1.15, most_planning_share = 0.05;
constexpr std::size_t every_shape = ~std::size_t{0};

struct Flags {
  std::size_t seed = 1, shapes = 144, only = every_shape, repeats = 3, threads = 0, plans = 0;
};

bool parse_flag(std::string_view argument, Flags& flags) {
  const std::pair<std::string_view, std::size_t*> known[] = {
      {"--seed=", &flags.seed},       {"--shapes=", &flags.shapes},   {"--only=", &flags.only},
      {"--repeats=", &flags.repeats}, {"--threads=", &flags.threads}, {"--plans=", &flags.plans}};
  return std::ranges::any_of(known, [&](const auto& flag) {
    if (!argument.starts_with(flag.first)) return false;
    const char* end = argument.data() + argument.size();
    const auto [rest, error] =
        std::from_chars(&argument.front() + flag.first.size(), end, *flag.second);
    return error == std::errc() && rest == end;
  });
}

bool same_plan(const Candidate& a, const Candidate& b) {
  return std::tie(a.backend, a.strategy, a.build, a.distinct_prepass) ==
         std::tie(b.backend, b.strategy, b.build, b.distinct_prepass);
}

/// The least times seen for one shape.
class Measurement {
 public:
  void add_runs(const Tables& tables, std::size_t repeats) {
    for (const Trial& trial : sweep(tables.left, tables.right, tables.options, {repeats})) {
      const auto seen = std::ranges::find_if(trials_, std::bind_front(same_plan, trial));
      if (seen == trials_.end()) {
        trials_.push_back(trial);
      } else if (trial.seconds < seen->seconds) {
        *seen = trial;
      }
    }
    std::ranges::sort(trials_, {}, &Trial::seconds);
    for (std::size_t run = 0; run < repeats; ++run) {
      const Plan plan = join(tables.left, tables.right, tables.options).profile();
      if (!unhinted_.executed || plan.planning_seconds < unhinted_.planning_seconds)
        unhinted_ = plan;
    }
  }

  const std::vector<Trial>& trials() const { return trials_; }
  const Trial& pick() const {
    return *std::ranges::find_if(trials_, std::bind_front(same_plan, unhinted_));
  }

  /// Without hints, planning may check candidates that then lose. The pick pays for that.
  double pick_seconds() const {
    return pick().seconds + std::max(0.0, unhinted_.planning_seconds - pick().planning_seconds);
  }
  double ratio() const { return pick_seconds() / trials_.front().seconds; }
  double planning_share() const { return unhinted_.planning_seconds / pick_seconds(); }

 private:
  std::vector<Trial> trials_;
  Plan unhinted_;
};

void report_picks(const char* title, const std::vector<double>& ratios) {
  if (ratios.empty()) return;
  const auto good = std::ranges::count_if(ratios, [](double ratio) { return ratio <= tolerance; });
  std::printf(
      "%s: %td of %zu picks (%.1f%%) are within 15%% of the best plan; the worst is %.2fx\n", title,
      good, ratios.size(), 100.0 * static_cast<double>(good) / static_cast<double>(ratios.size()),
      std::ranges::max(ratios));
}

void report_planning(std::vector<double> shares) {
  if (shares.empty()) return;
  std::ranges::sort(shares);
  std::printf(
      "Planning, in %zu hash joins of 1M rows or more: median %.1f%% of the time, most %.1f%%\n",
      shares.size(), 100 * shares[shares.size() / 2], 100 * shares.back());
}

void run_grid(const Flags& flags) {
  std::vector<double> all, misleading, planning;
  const std::vector<Shape> grid = make_grid(flags.shapes, flags.seed);
  for (std::size_t number = 0; number < grid.size(); ++number) {
    if (flags.only != every_shape && flags.only != number) continue;
    Tables tables = generate(grid[number]);
    tables.options.resources.threads = flags.threads;
    Measurement measured;
    measured.add_runs(tables, flags.repeats);
    for (int again = 0; again < 2 && measured.ratio() > tolerance; ++again) {
      measured.add_runs(tables, 2 * flags.repeats);
    }
    all.push_back(measured.ratio());
    if (misleads(grid[number])) misleading.push_back(measured.ratio());
    const bool large_hash = measured.pick().strategy == Strategy::hash &&
                            tables.left.rows() + tables.right.rows() >= 1'000'000;
    if (large_hash) planning.push_back(measured.planning_share());
    const bool outlier =
        measured.ratio() > tolerance || (large_hash && planning.back() > most_planning_share);
    if (flags.plans == 0 && !outlier) continue;
    std::printf("#%zu %.2fx, planning %.1f%%: %s\n%s\n", number, measured.ratio(),
                100 * measured.planning_share(), describe(grid[number]).c_str(),
                to_string(measured.trials()).c_str());
    std::fflush(stdout);
  }
  report_picks("All shapes", all);
  report_picks("Sorted, clustered or with a tail", misleading);
  report_planning(planning);
}

}  // namespace
}  // namespace rabbet::bench

int main(int count, char** arguments) {
  rabbet::bench::Flags flags;
  for (int i = 1; i < count; ++i) {
    if (rabbet::bench::parse_flag(arguments[i], flags)) continue;
    const bool asked = std::string_view(arguments[i]) == "--help";
    if (!asked) std::fprintf(stderr, "cannot read '%s'\n\n", arguments[i]);
    std::fputs(rabbet::bench::usage, asked ? stdout : stderr);
    return asked ? 0 : 2;
  }
  try {
    rabbet::bench::run_grid(flags);
  } catch (const rabbet::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
