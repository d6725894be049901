// Building and probing a `JoinTable`. The rows in a name are the table's.

#include <algorithm>
#include <atomic>
#include <cstdint>

#include "bench/suite.hpp"
#include "bench/threads.hpp"
#include "rabbet/kernels.hpp"

namespace rabbet::bench {
namespace {

struct Variant {
  const char* name;
  Strategy strategy;
  bool keys_only = false;
  bool bloom_filter = false;
  double hit_rate = 1;
};

const WorkloadData& keys_for(const Variant& variant, std::size_t rows) {
  return data_for({.left_rows = std::max<std::size_t>(rows, 2'000'000),
                   .right_rows = rows,
                   .density = variant.strategy == Strategy::direct ? 0.5 : 0,
                   .hit_rate = variant.hit_rate,
                   .payload_columns = 0});
}

BuildOptions build_options(const Variant& variant, const RunOptions& run) {
  BuildOptions options = {
      .keys_only = variant.keys_only, .hints = run.hints, .resources = run.resources};
  options.hints.strategy = variant.strategy;
  if (variant.bloom_filter) options.hints.bloom_filter = true;
  return options;
}

void expect_answers(const JoinTable& table, const WorkloadData& data, bool keys_only) {
  const Array& probe_keys = data.left.batches[0].columns[0];
  expect(std::ranges::equal(table.contains(probe_keys), data.matches), "which keys are present");
  if (keys_only) return;
  const auto left = probe_keys.values<std::int64_t>();
  const auto right = data.right.batches[0].columns[0].values<std::int64_t>();
  const Pairs pairs = table.probe(probe_keys).next(left.size());
  expect(std::ssize(pairs.probe) == std::ranges::count(data.matches, 1U), "the number of pairs");
  for (std::size_t i = 0; i < pairs.probe.size(); ++i) {
    expect(left[pairs.probe[i]] == right[pairs.build[i]], "a pair's keys");
  }
}

Job build_job(const Variant& variant, std::size_t rows, const RunOptions& run) {
  const WorkloadData& data = keys_for(variant, rows);
  const BuildOptions options = build_options(variant, run);
  const JoinTable table(data.right, options);
  expect_answers(table, data, variant.keys_only);
  return {.run = [keys = Input(placed(data.right, run)),
                  options] { const JoinTable built(keys, options); },
          .rows = rows,
          .bytes = rows * sizeof(std::int64_t) + table.bytes()};
}

/// As in an engine, the caller's threads each take the next batch. A GPU takes all the keys at
/// once.
void probe_batches(const JoinTable& table, const Array& keys, bool keys_only, std::size_t threads) {
  const bool on_cpu = keys.location == Location::host;
  const std::size_t batch_rows = on_cpu ? 65'536 : keys.length;
  std::atomic<std::size_t> next = 0;
  on_threads(on_cpu ? threads : 1, [&](std::size_t) {
    for (std::size_t first = 0; (first = next.fetch_add(batch_rows)) < keys.length;) {
      const Array batch = keys.slice(first, std::min(batch_rows, keys.length - first));
      if (keys_only) {
        table.contains(batch);
      } else {
        table.probe(batch).next(batch_rows);
      }
    }
  });
}

Job probe_job(const Variant& variant, std::size_t rows, const RunOptions& run) {
  const WorkloadData& data = keys_for(variant, rows);
  const JoinTable table(data.right, build_options(variant, {run.hints, {.threads = 1}}));
  expect_answers(table, data, variant.keys_only);
  const Array keys = placed(data.left.batches[0].columns[0], run);
  const std::size_t pairs = std::ranges::count(data.matches, 1U);
  return {.run = [=] { probe_batches(table, keys, variant.keys_only, run.resources.threads); },
          .rows = keys.length,
          .bytes = keys.length * sizeof(std::int64_t) +
                   (variant.keys_only ? keys.length : pairs * 2 * sizeof(RowId))};
}

constexpr Variant builds[] = {
    {"build/hash", Strategy::hash},
    {.name = "build/hash_bloom", .strategy = Strategy::hash, .bloom_filter = true},
    {"build/direct", Strategy::direct},
    {.name = "build/bitmap", .strategy = Strategy::direct, .keys_only = true},
};

constexpr Variant probes[] = {
    {"probe/hash", Strategy::hash},
    {.name = "probe/hash_bloom", .strategy = Strategy::hash, .bloom_filter = true},
    {.name = "probe_rare/hash", .strategy = Strategy::hash, .hit_rate = 0.01},
    {.name = "probe_rare/hash_bloom",
     .strategy = Strategy::hash,
     .bloom_filter = true,
     .hit_rate = 0.01},
    {"probe/direct", Strategy::direct},
    {.name = "contains/hash", .strategy = Strategy::hash, .keys_only = true, .hit_rate = 0.5},
    {.name = "contains/bitmap", .strategy = Strategy::direct, .keys_only = true, .hit_rate = 0.5},
};

void add_tables(const Settings& settings) {
  for (const std::size_t rows : kernel_sizes) {
    for (const Variant& variant : builds) {
      add_kernel(settings, variant.name, rows, std::bind_front(build_job, variant, rows));
    }
    for (const Variant& variant : probes) {
      add_kernel(settings, variant.name, rows, std::bind_front(probe_job, variant, rows));
    }
  }
}

const Suite suite(add_tables);

}  // namespace
}  // namespace rabbet::bench
