#pragma once

// How a file adds benchmarks: it defines a `Suite`, whose function calls `add` for each.

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "bench/settings.hpp"
#include "rabbet/device.hpp"
#include "rabbet/options.hpp"
#include "rabbet/workload.hpp"

namespace rabbet::bench {

/// Work that is ready to be timed.
struct Job {
  std::function<void()> run;
  std::size_t rows = 0;   ///< The input rows of one run.
  std::size_t bytes = 0;  ///< What one run must read and write at the least.
  std::string label = {};
};

/// `prepare` runs only if the benchmark is selected. It makes the input, does the work once, and
/// checks the answer with `expect`. Times are wall times; `ceiling` is the job's bytes a second as
/// a share of what as many threads reach when they copy memory. A name with "/cuda" in it
/// gets its bytes a second instead.
void add(const std::string& name, std::size_t threads, std::function<Job()> prepare);

/// Adds a kernel's benchmark for each backend, instruction set and thread count that the flags
/// allow, named like "probe/hash/rows:1M/avx2/threads:1".
void add_kernel(const Settings& settings, const std::string& name, std::size_t rows,
                const std::function<Job(const RunOptions&)>& prepare);

/// The sizes at which kernels run: within the core's own cache, about the shared cache, and beyond.
inline constexpr std::size_t kernel_sizes[] = {10'000, 1'000'000, 16'000'000};

/// A kernel's input, in the memory of the backend that will run it.
template <class Data>
Data placed(const Data& data, const RunOptions& run) {
  return run.hints.backend == Backend::cuda ? copy_to(Location::device, data) : data;
}

/// Fails the benchmark, and the program, unless `right` holds.
void expect(bool right, const char* what);

/// Generates a workload, or returns the last one again. It lasts until the next job is prepared.
const WorkloadData& data_for(const Workload& workload);

struct Suite {
  /// Unless `takes_workload`, the suite is left out when the flags give a workload.
  explicit Suite(void (*add_benchmarks)(const Settings&), bool takes_workload = false);
};

/// Returns whether every benchmark that ran gave the right answer.
bool run_suites(const Settings& settings);

}  // namespace rabbet::bench
