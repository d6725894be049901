#include <benchmark/benchmark.h>

#include <exception>
#include <iostream>

#include "bench/settings.hpp"
#include "bench/suite.hpp"
#include "rabbet/rabbet.hpp"

namespace {

void print_sweep(const rabbet::bench::Settings& settings) {
  rabbet::WorkloadData data = rabbet::generate(*settings.workload);
  data.options.hints = settings.hints;
  data.options.resources.threads = settings.threads.value_or(0);
  std::cout << rabbet::to_string(rabbet::sweep(data.left, data.right, data.options));
}

}  // namespace

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv, rabbet::bench::print_help);
  const auto settings = rabbet::bench::parse_settings({argv + 1, argv + argc});
  if (settings.sweep) {
    print_sweep(settings);
    return 0;
  }
  return rabbet::bench::run_suites(settings) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "rabbet_bench: " << error.what() << '\n';
  return 2;
}
