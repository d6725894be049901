#include "bench/threads.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <future>
#include <map>
#include <thread>
#include <vector>

namespace rabbet::bench {
namespace {

double measure_ceiling(std::size_t threads) {
  constexpr std::size_t bytes = std::size_t{256} << 20;
  const std::size_t share = bytes / threads;
  const std::vector<char> source(bytes, 1);
  std::vector<char> target(bytes);
  auto best = std::chrono::duration<double>::max();
  for (int round = 0; round < 5; ++round) {
    const auto start = std::chrono::steady_clock::now();
    on_threads(threads, [&](std::size_t thread) {
      std::memcpy(&target[thread * share], &source[thread * share], share);
      benchmark::DoNotOptimize(target.data());
    });
    best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
  }
  return static_cast<double>(2 * share * threads) / best.count();
}

}  // namespace

std::size_t thread_count(std::size_t limit) {
  return limit > 0 ? limit : std::max(1U, std::thread::hardware_concurrency());
}

void on_threads(std::size_t threads, const std::function<void(std::size_t)>& work) {
  std::vector<std::future<void>> others;
  for (std::size_t i = 1; i < threads; ++i)
    others.push_back(std::async(std::launch::async, work, i));
  work(0);
  for (auto& other : others) other.get();
}

double memory_ceiling(std::size_t threads) {
  static std::map<std::size_t, double> ceilings;
  if (!ceilings.contains(threads)) ceilings[threads] = measure_ceiling(threads);
  return ceilings[threads];
}

}  // namespace rabbet::bench
