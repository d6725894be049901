#include "rabbet/sweep.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <tuple>

#include "core/text.hpp"
#include "kernels/bits.hpp"
#include "kernels/hash.hpp"
#include "rabbet/device.hpp"
#include "rabbet/error.hpp"

namespace rabbet {
namespace {

auto choices(const Candidate& candidate) {
  return std::tie(candidate.backend, candidate.strategy, candidate.build,
                  candidate.distinct_prepass);
}

std::string describe(const Candidate& candidate) {
  return std::string(to_string(candidate.strategy)) + " on " +
         std::string(to_string(candidate.backend)) + ", building " +
         std::string(to_string(candidate.build)) +
         (candidate.distinct_prepass ? " after a distinct prepass" : "");
}

JoinOptions forcing(const Candidate& candidate, const JoinOptions& options) {
  JoinOptions forced = options;
  forced.hints = candidate.hints();
  forced.hints.bloom_filter = options.hints.bloom_filter;
  forced.hints.simd = options.hints.simd;
  return forced;
}

/// The candidates on the given backends, and the one among them that the planner prefers.
Plan plan_on(const std::vector<Backend>& backends, const Input& left, const Input& right,
             JoinOptions options) {
  if (backends.empty()) {
    Plan pick = explain(left, right, options);
    std::erase_if(pick.candidates, [&](const Candidate& c) { return c.backend != pick.backend; });
    return pick;
  }
  std::vector<Plan> plans;
  std::vector<Candidate> candidates;
  for (const Backend backend : backends) {
    if (std::ranges::count(plans, backend, &Plan::backend) > 0) continue;
    options.hints.backend = backend;
    const Plan& plan = plans.emplace_back(explain(left, right, options));
    candidates.insert(candidates.end(), plan.candidates.begin(), plan.candidates.end());
  }
  Plan pick = std::ranges::min(plans, {}, &Plan::predicted_seconds);
  pick.candidates = std::move(candidates);
  return pick;
}

/// A mark join keeps every row in order, so its marks say everything.
std::uint64_t digest_marks(const Input& left, const Input& right, JoinOptions options) {
  options.select.clear();
  const auto columns = join_columns(left.table().schema, right.table().schema, options);
  options.select = {columns.back().field.name};
  std::uint64_t digest = 0;
  for (const Array& marks :
       copy_to(Location::host, Table(join(left, right, options))).column(0).chunks) {
    for (std::size_t row = 0; row < marks.length; ++row) {
      const int mark = marks.is_null(row) ? 2 : get_bit(marks.buffers[1], marks.offset + row);
      digest = hash_word<std::uint64_t>(digest, 1 + mark);
    }
  }
  return digest;
}

/// A checksum of the paired rows, in any order. Row numbers serve for payloads of every type.
std::uint64_t digest_rows(const Input& left, const Input& right, const JoinOptions& options) {
  if (options.how == JoinKind::mark) return digest_marks(left, right, options);
  JoinIndices rows = join_indices(left, right, options);
  for (auto* side : {&rows.left, &rows.right}) *side = copy_to(Location::host, *side);
  std::uint64_t digest = rows.left.size();
  for (std::size_t i = 0; i < rows.left.size(); ++i) {
    const std::uint64_t left_hash = mix<std::uint64_t>(rows.left[i] + std::uint64_t{1});
    digest += hash_word<std::uint64_t>(left_hash, rows.right.empty() ? 0 : rows.right[i]);
  }
  return digest;
}

[[noreturn]] void throw_disagreement(const Candidate& first, const Candidate& second) {
  throw Error("two plans gave different rows, which is a fault in rabbet: " + describe(first) +
              "; and " + describe(second));
}

/// A short run's time depends on what the run before left in the caches, which would favour the
/// plans that follow a similar one. So such a plan runs again, after itself.
Plan take_turn(const Input& left, const Input& right, const JoinOptions& options) {
  constexpr double short_seconds = 0.02;
  Plan first = join(left, right, options).profile();
  if (first.seconds > short_seconds) return first;
  Plan second = join(left, right, options).profile();
  return second.seconds < first.seconds ? second : first;
}

void check_agreement(const std::vector<Candidate>& candidates, const Input& left,
                     const Input& right, const JoinOptions& options) {
  std::vector<std::uint64_t> digests;
  for (const Candidate& candidate : candidates) {
    digests.push_back(digest_rows(left, right, forcing(candidate, options)));
    if (digests.back() != digests.front()) throw_disagreement(candidates.front(), candidate);
  }
}

using Line = std::vector<std::string>;

Line table_line(const Trial& trial, double best_seconds) {
  std::array<char, 32> ratio{};
  std::snprintf(ratio.data(), ratio.size(), "%.2fx", trial.seconds / best_seconds);
  return {(trial.chosen ? "* " : "  ") + std::string(to_string(trial.backend)),
          std::string(to_string(trial.strategy)),
          std::string(to_string(trial.build)),
          trial.distinct_prepass ? "distinct" : "-",
          format_seconds(trial.predicted_seconds),
          format_seconds(trial.seconds),
          ratio.data(),
          format_bytes(trial.predicted_bytes),
          format_bytes(trial.peak_bytes)};
}

}  // namespace

std::vector<Trial> sweep(const Input& left, const Input& right, const JoinOptions& options,
                         const SweepOptions& sweep_options) {
  if (sweep_options.repeats == 0) throw ValueError("repeats must be at least 1");
  JoinOptions unreported = options;
  unreported.resources.on_plan = nullptr;
  const Plan pick = plan_on(sweep_options.backends, left, right, unreported);
  check_agreement(pick.candidates, left, right, unreported);

  std::vector<Trial> trials(pick.candidates.size());
  for (std::size_t round = 0; round < sweep_options.repeats; ++round) {
    for (std::size_t i = 0; i < trials.size(); ++i) {
      const Candidate& candidate = pick.candidates[i];
      const Plan plan = take_turn(left, right, forcing(candidate, unreported));
      if (i > 0 && plan.rows != trials.front().rows) throw_disagreement(trials.front(), plan);
      if (round > 0 && plan.seconds >= trials[i].seconds) continue;
      trials[i] = {plan, choices(candidate) == choices(pick)};
      if (trials[i].chosen) trials[i].reason = pick.reason;
    }
  }
  std::ranges::sort(trials, {}, &Trial::seconds);
  if (options.resources.on_plan) std::ranges::for_each(trials, options.resources.on_plan);
  return trials;
}

std::string to_string(std::span<const Trial> trials) {
  if (trials.empty()) return {};
  const double best_seconds = std::ranges::min_element(trials, {}, &Trial::seconds)->seconds;
  std::vector<Line> lines = {{"  backend", "strategy", "build", "prepass", "predicted time", "time",
                              "vs best", "predicted memory", "memory"}};
  for (const Trial& trial : trials) lines.push_back(table_line(trial, best_seconds));
  return format_table(lines, "llllrrrrr") + "* the planner's pick; every plan gave the same " +
         format_count(trials.front().rows) + " rows\n";
}

}  // namespace rabbet
