// Joins on the GPU through the public API, planning and build included, beside the baselines.
// A name gives the right side's rows, then the left's.

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "bench/gpu/baselines.hpp"
#include "bench/suite.hpp"
#include "core/text.hpp"
#include "planner/backend.hpp"
#include "rabbet/rabbet.hpp"

namespace rabbet::bench {
namespace {

using Method = std::function<JoinIndices(const Array& left, const Array& right)>;

const Array& keys_of(const Table& table) { return table.batches[0].columns[0]; }

/// Each left row must appear as often as it should. Keys are compared for a share of the pairs.
void expect_pairs(const JoinIndices& pairs, const WorkloadData& data) {
  const Buffer<RowId> left = copy_to(Location::host, pairs.left);
  const Buffer<RowId> right = copy_to(Location::host, pairs.right);
  const auto weight = [](std::uint64_t row) { return (row + 1) * (row + 0x9E3779B97F4A7C15); };
  std::uint64_t difference = 0;
  for (const RowId row : left) difference += weight(row);
  for (std::size_t row = 0; row < data.matches.size(); ++row)
    difference -= data.matches[row] * weight(row);
  expect(difference == 0 && left.size() == right.size(), "which left rows appear");
  const auto left_keys = keys_of(data.left).values<std::int64_t>();
  const auto right_keys = keys_of(data.right).values<std::int64_t>();
  for (std::size_t i = 0; i < left.size(); i += left.size() / 1'000'000 + 1) {
    expect(right[i] < right_keys.size() && left_keys[left[i]] == right_keys[right[i]],
           "a pair's keys");
  }
}

std::string sizes(const Workload& workload) {
  return short_count(workload.right_rows) + 'x' + short_count(workload.left_rows);
}

/// What `backend="auto"` would pick in a build with `RABBET_AUTO_CUDA`, and from what predictions.
std::string auto_choice(const Array& left, const Array& right) {
  const std::vector<Candidate> all = explain(left, right, {}).candidates;
  const auto cpu = std::ranges::find(all, Backend::cpu, &Candidate::backend);
  const auto gpu = std::ranges::find(all, Backend::cuda, &Candidate::backend);
  if (gpu == all.end()) return "; auto picks cpu unpriced";
  return std::string("; auto picks ") + (planner::gpu_wins(*gpu, *cpu) ? "cuda" : "cpu") +
         " from cpu " + format_seconds(cpu->predicted_seconds) + ", cuda " +
         format_seconds(gpu->predicted_seconds);
}

/// With no `baseline`, it is `join_indices` that runs.
void add_pairs(const std::string& name, Workload workload, const Hints& hints,
               Location location = Location::device, const Method& baseline = {}) {
  workload.payload_columns = 0;
  add(name, 0, [=] {
    const WorkloadData& data = data_for(workload);
    const Array left = copy_to(location, keys_of(data.left));
    const Array right = copy_to(location, keys_of(data.right));
    std::string label;
    const auto note = [&](const Plan& plan) {
      label = std::string(to_string(plan.strategy)) +
              " build=" + std::string(to_string(plan.build)) + ", " + plan.steps[1].detail;
    };
    const JoinIndices pairs =
        baseline ? baseline(left, right)
                 : join_indices(left, right, {.hints = hints, .resources = {.on_plan = note}});
    expect_pairs(pairs, data);
    if (location == Location::host) label += auto_choice(left, right);
    return Job{
        .run =
            [=] { baseline ? baseline(left, right) : join_indices(left, right, {.hints = hints}); },
        .rows = left.length + right.length,
        .bytes = (left.length + right.length + pairs.left.size()) * 8,
        .label = label};
  });
}

void add_comparison(const std::string& keys, const Workload& workload, const Hints& hints) {
  const std::string name = "gpu/" + keys + '/' + sizes(workload) +
                           "/hits:" + std::to_string(static_cast<int>(workload.hit_rate * 100)) +
                           "/cuda/";
  add_pairs(name + "rabbet", workload, hints);
  add_pairs(name + "cudf_method", workload, {}, Location::device, cudf_method);
  add_pairs(name + "sort_and_search", workload, {}, Location::device, sort_and_search);
  // Beside the planner's choice, these show whether it chose well.
  for (const Strategy strategy : {Strategy::hash, Strategy::partitioned}) {
    add_pairs(name + "forced_" + std::string(to_string(strategy)), workload,
              {.build = Side::right, .strategy = strategy});
  }
}

/// Every shape has about as many pairs as left rows.
void add_skew(const Hints& hints) {
  const Workload uniform{.left_rows = 100'000'000, .right_rows = 10'000'000};
  Workload zipf = uniform;
  zipf.skew = 1.1;
  Workload hot_right = uniform;
  hot_right.hot_share = 0.5;
  // At this exponent the first key draws half the rows.
  Workload hot_left = uniform;
  hot_left.skew = 1.73;
  const std::pair<const char*, Workload> shapes[] = {
      {"uniform", uniform}, {"zipf", zipf}, {"hot_right", hot_right}, {"hot_left", hot_left}};
  for (const auto& [name, workload] : shapes) {
    add_pairs("gpu/skew/" + sizes(workload) + '/' + name + "/cuda", workload, hints);
  }
}

void add_isin(const Workload& workload, const Hints& hints) {
  add("gpu/isin/" + sizes(workload) + "/cuda", 0, [=] {
    const WorkloadData& data = data_for(workload);
    const Array values = copy_to(Location::device, keys_of(data.left));
    const Array candidates = copy_to(Location::device, keys_of(data.right));
    const Array mask = copy_to(Location::host, isin(values, candidates, {.hints = hints}));
    const auto* bits = static_cast<const std::uint8_t*>(mask.buffers[1]);
    for (std::size_t row = 0; row < mask.length; ++row) {
      expect((bits[row / 8] >> row % 8 & 1) == (data.matches[row] > 0), "a value of the mask");
    }
    return Job{.run = [=] { isin(values, candidates, {.hints = hints}); },
               .rows = values.length + candidates.length,
               .bytes = (values.length + candidates.length) * 8};
  });
}

/// Where the copies to and from the GPU begin to pay.
void add_host_data() {
  for (std::size_t rows = 1000; rows <= 100'000'000; rows *= 10) {
    const Workload workload{.left_rows = rows, .right_rows = rows / 10};
    for (const Backend backend : {Backend::cpu, Backend::cuda}) {
      add_pairs("gpu/host_data/" + sizes(workload) + '/' + std::string(to_string(backend)),
                workload, {.backend = backend}, Location::host);
    }
  }
}

void add_gpu_joins(const Settings& settings) {
  if (settings.hints.backend == Backend::cpu || !backends().back().available) return;
  constexpr std::size_t k = 1000, m = k * k;
  constexpr std::pair<std::size_t, std::size_t> shapes[] = {
      {k, k},       {100 * k, 10 * m}, {m, 10 * m},       {10 * m, 10 * m}, {100 * k, 100 * m},
      {m, 100 * m}, {10 * m, 100 * m}, {100 * m, 100 * m}};
  for (const auto& [right, left] : shapes) {
    for (const double hit_rate : {1.0, 0.3, 0.01}) {
      add_comparison("sparse", {.left_rows = left, .right_rows = right, .hit_rate = hit_rate},
                     settings.hints);
    }
    add_comparison("dense", {.left_rows = left, .right_rows = right, .density = 1}, settings.hints);
  }
  add_skew(settings.hints);
  add_isin({.left_rows = 10 * m, .right_rows = m, .hit_rate = 0.5, .payload_columns = 0},
           settings.hints);
  add_host_data();
}

const Suite suite(add_gpu_joins);

}  // namespace
}  // namespace rabbet::bench
