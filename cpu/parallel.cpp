#include "cpu/parallel.hpp"

#include <pthread.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "kernels/bits.hpp"

namespace rabbet::cpu {
namespace {

// A forked child has none of oneTBB's threads but may have their locks, so it runs on one thread.
std::atomic<bool> forked = false;

thread_local bool inside_task = false;

std::size_t core_count() {
  static const auto cores = [] {
    pthread_atfork(nullptr, nullptr, [] { forked = true; });
    return static_cast<std::size_t>(tbb::info::default_concurrency());
  }();
  return forked ? 1 : cores;
}

/// Runs `work` on at most `threads` threads. Each calling thread has its own arenas, so that
/// concurrent calls do not queue behind each other's limit.
void limited_to(std::size_t threads, FunctionRef<void()> work) {
  const auto limit = static_cast<int>(threads);
  if (tbb::this_task_arena::max_concurrency() <= limit) return work();
  thread_local std::map<int, tbb::task_arena> arenas;
  arenas.try_emplace(limit, limit).first->second.execute(work);
}

#ifdef __SANITIZE_THREAD__
constexpr bool checks_races = true;
#else
constexpr bool checks_races = false;
#endif

/// ThreadSanitizer cannot see how oneTBB orders its tasks, and would report races that are none.
[[maybe_unused]] void run_on_plain_threads(std::size_t threads, FunctionRef<void()> work) {
  std::vector<std::future<void>> others;
  while (others.size() + 1 < threads) others.push_back(std::async(std::launch::async, work));
  work();
  for (std::future<void>& other : others) other.get();
}

}  // namespace

std::size_t thread_count(const Context& context) {
  return context.threads == 0 ? core_count() : std::min(context.threads, core_count());
}

void parallel_for(const Context& context, std::size_t tasks, FunctionRef<void(std::size_t)> task) {
  // Tasks are claimed in order, so neighbours run together and early ones finish first.
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    try {
      for (std::size_t i = next++; i < tasks; i = next++) {
        context.check_stop();
        task(i);
      }
    } catch (...) {
      next = tasks;
      throw;
    }
  };
  const std::size_t threads = tasks <= 1 ? 1 : thread_count(context);
  if (threads == 1) return work();
  if constexpr (checks_races) return run_on_plain_threads(std::min(threads, tasks), work);
  const auto shared_work = [&](std::size_t) {
    const bool outer = std::exchange(inside_task, true);
    const auto restore = [&](bool* flag) { *flag = outer; };
    const std::unique_ptr<bool, decltype(restore)> scope(&inside_task, restore);
    work();
  };
  const auto spread = [&] {
    // Were the group bound to an enclosing one, cancelling that would skip tasks here in silence.
    tbb::task_group_context group(tbb::task_group_context::isolated);
    tbb::parallel_for(std::size_t{0}, std::min(threads, tasks), shared_work,
                      tbb::simple_partitioner(), group);
  };
  // Isolation keeps a waiting thread from starting an outer task on top of its own.
  if (inside_task) return tbb::this_task_arena::isolate(spread);
  limited_to(threads, spread);
}

void parallel_ranges(const Context& context, std::size_t size, std::size_t step,
                     FunctionRef<void(std::size_t, std::size_t)> task) {
  parallel_for(context, ceil_div(size, step),
               [&](std::size_t i) { task(i * step, std::min(step, size - i * step)); });
}

}  // namespace rabbet::cpu
