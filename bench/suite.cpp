#include "bench/suite.hpp"

#include <benchmark/benchmark.h>

#include <chrono>
#include <optional>
#include <stdexcept>
#include <utility>

#include "bench/threads.hpp"
#include "rabbet/system.hpp"

namespace rabbet::bench {
namespace {

struct Registry {
  std::vector<std::pair<void (*)(const Settings&), bool>> suites;
  bool check_only = false;
  bool failed = false;

  // Google Benchmark enters each benchmark several times to find its iteration count.
  std::string job_name;
  Job job;
};

Registry& registry() {
  static Registry instance;
  return instance;
}

void time_job(benchmark::State& state, const Job& job, std::size_t threads, bool on_cpu) {
  const auto start = std::chrono::steady_clock::now();
  for ([[maybe_unused]] auto iteration : state) job.run();
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  state.SetLabel(job.label);
  if (registry().check_only) return;
  const double bytes = static_cast<double>(job.bytes) * static_cast<double>(state.iterations());
  state.counters["rows"] = {static_cast<double>(job.rows),
                            benchmark::Counter::kIsIterationInvariantRate};
  if (!on_cpu) return state.SetBytesProcessed(static_cast<std::int64_t>(bytes));
  state.counters["ceiling_%"] = 100 * bytes / elapsed.count() / memory_ceiling(threads);
}

std::vector<Hints> processors(const Hints& asked) {
  std::vector<Hints> all;
  for (const BackendStatus& status : backends()) {
    if (asked.backend ? asked.backend != status.backend : !status.available) continue;
    if (status.backend != Backend::cpu || asked.simd) {
      all.push_back({.backend = status.backend, .simd = asked.simd});
      continue;
    }
    for (const Simd simd : instruction_sets())
      all.push_back({.backend = Backend::cpu, .simd = simd});
  }
  return all;
}

}  // namespace

void add(const std::string& name, std::size_t threads, std::function<Job()> prepare) {
  const auto body = [name, threads, prepare = std::move(prepare)](benchmark::State& state) {
    Registry& shared = registry();
    try {
      if (std::exchange(shared.job_name, {}) != name) {
        shared.job = {};  // Its memory goes before the next job's is taken.
        shared.job = prepare();
      }
      shared.job_name = name;
      time_job(state, shared.job, thread_count(threads), name.find("/cuda") == std::string::npos);
    } catch (const std::exception& error) {
      shared.failed = true;
      state.SkipWithError(error.what());
    }
  };
  auto* added = benchmark::RegisterBenchmark(name.c_str(), body);
  added->UseRealTime()->MeasureProcessCPUTime()->Unit(benchmark::kMicrosecond);
  if (registry().check_only) added->Iterations(1);
}

void add_kernel(const Settings& settings, const std::string& name, std::size_t rows,
                const std::function<Job(const RunOptions&)>& prepare) {
  for (const Hints& hints : processors(settings.hints)) {
    const bool on_cpu = hints.backend == Backend::cpu;
    std::vector<std::size_t> counts = {thread_count(settings.threads.value_or(0))};
    if (on_cpu && !settings.threads && counts[0] > 1) counts.insert(counts.begin(), 1);
    for (const std::size_t threads : counts) {
      const std::string processor(on_cpu ? to_string(*hints.simd) : to_string(*hints.backend));
      add(name + "/rows:" + short_count(rows) + '/' + processor +
              "/threads:" + std::to_string(threads),
          threads, [=] {
            return prepare({hints, {.threads = threads}});
          });
    }
  }
}

void expect(bool right, const char* what) {
  if (!right) throw std::runtime_error(std::string("wrong answer: ") + what);
}

const WorkloadData& data_for(const Workload& workload) {
  static std::optional<std::pair<Workload, WorkloadData>> last;
  if (!last || last->first != workload) {
    last.reset();
    last.emplace(workload, generate(workload));
  }
  return last->second;
}

Suite::Suite(void (*add_benchmarks)(const Settings&), bool takes_workload) {
  registry().suites.emplace_back(add_benchmarks, takes_workload);
}

bool run_suites(const Settings& settings) {
  registry().check_only = settings.check_only;
  for (const auto& [add_benchmarks, takes_workload] : registry().suites) {
    if (takes_workload || !settings.workload) add_benchmarks(settings);
  }
  const std::size_t selected = benchmark::RunSpecifiedBenchmarks();
  registry().job = {};
  return selected > 0 && !registry().failed;
}

}  // namespace rabbet::bench
