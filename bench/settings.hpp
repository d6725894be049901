#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "rabbet/options.hpp"
#include "rabbet/workload.hpp"

namespace rabbet::bench {

/// What the command line asks for, beyond Google Benchmark's own flags.
struct Settings {
  Hints hints;
  std::optional<std::size_t> threads;
  std::optional<Workload> workload;  ///< If set, only this join runs.
  bool sweep = false;
  bool check_only = false;
};

/// Throws `ValueError` for an unknown flag or a bad value.
Settings parse_settings(std::span<char*> arguments);

void print_help();

/// A count as flags and benchmark names spell it: "500", "10K", "16M".
std::string short_count(std::size_t count);

}  // namespace rabbet::bench
