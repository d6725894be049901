#include "bench/settings.hpp"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <limits>
#include <string_view>
#include <type_traits>
#include <vector>

#include "rabbet/error.hpp"

namespace rabbet::bench {
namespace {

template <class T>
void read(std::string_view text, T& value) {
  if constexpr (std::is_enum_v<T>) {
    value = parse<T>(text);
  } else {
    const T unit = text.ends_with('M') ? 1'000'000 : text.ends_with('K') ? 1000 : 1;
    const char* end = text.data() + text.size() - (unit > 1);
    const auto [stop, error] = std::from_chars(text.data(), end, value);
    if (error != std::errc() || stop != end || value > std::numeric_limits<T>::max() / unit) {
      throw ValueError(std::is_integral_v<T> ? "expected a count, such as 500 or 10M"
                                             : "expected a number");
    }
    value *= unit;
  }
}

void read(std::string_view text, bool& value) {
  value = text.empty() || text == "true";
  if (!value && text != "false") throw ValueError("expected true or false");
}

template <class T>
void read(std::string_view text, std::optional<T>& value) {
  value.reset();
  if (text != "auto") read(text, value.emplace());
}

template <auto member>
void set(Settings& settings, std::string_view text) {
  read(text, settings.*member);
}

template <auto member>
void hint(Settings& settings, std::string_view text) {
  read(text, settings.hints.*member);
}

template <auto member>
void shape(Settings& settings, std::string_view text) {
  if (!settings.workload) settings.workload = Workload{};
  read(text, *settings.workload.*member);
}

void start_from(Settings& settings, std::string_view name) {
  settings.workload = find_workload(name);
}

struct Flag {
  const char* name;
  void (*apply)(Settings&, std::string_view);
  const char* help;
};

// Flags apply in this order, so that parameters alter a named workload wherever they stand.
constexpr Flag flags[] = {
    {"check", set<&Settings::check_only>, "check each answer, and run it just once more"},
    {"sweep", set<&Settings::sweep>, "print a table of every plan for the workload"},
    {"threads", set<&Settings::threads>, "0 means every core"},
    {"backend", hint<&Hints::backend>, "auto, cpu or cuda"},
    {"build", hint<&Hints::build>, "auto, left or right"},
    {"strategy", hint<&Hints::strategy>, "auto, hash, direct, partitioned or merge"},
    {"distinct_prepass", hint<&Hints::distinct_prepass>, "auto, true or false"},
    {"bloom_filter", hint<&Hints::bloom_filter>, "auto, true or false"},
    {"simd", hint<&Hints::simd>, "auto, scalar, avx2, avx512 or neon"},
    {"workload", start_from, "a name from the list below; the flags that follow alter it"},
    {"how", shape<&Workload::how>, "inner, left, right, full, semi, anti, not_in or mark"},
    {"left_rows", shape<&Workload::left_rows>, "such as 500, 20K or 10M"},
    {"right_rows", shape<&Workload::right_rows>, "likewise"},
    {"key_type", shape<&Workload::key_type>, "int32, int64 or text"},
    {"key_columns", shape<&Workload::key_columns>, "1 to 8"},
    {"text_length", shape<&Workload::text_length>, "the least bytes in a text key"},
    {"density", shape<&Workload::density>, "the share of their range that keys fill; 0 scatters"},
    {"key_shift", shape<&Workload::key_shift>, "low bits that are zero in every key"},
    {"hit_rate", shape<&Workload::hit_rate>, "the share of left rows that match"},
    {"duplicates", shape<&Workload::duplicates>, "right rows for each key"},
    {"skew", shape<&Workload::skew>, "the Zipf exponent of the left keys"},
    {"hot_share", shape<&Workload::hot_share>, "the share of right rows that hold one key"},
    {"null_share", shape<&Workload::null_share>, "the share of NULLs in each key column"},
    {"order", shape<&Workload::order>, "shuffled, sorted or clustered"},
    {"payload_columns", shape<&Workload::payload_columns>, "int64 columns on each side"},
    {"seed", shape<&Workload::seed>, "of the generated data"},
};

const Flag* find_flag(std::string_view argument) {
  for (const Flag& flag : flags) {
    if (argument.substr(0, argument.find('=')) == std::string("--") + flag.name) return &flag;
  }
  throw ValueError("unknown flag '" + std::string(argument) + "'; see --help");
}

}  // namespace

Settings parse_settings(std::span<char*> arguments) {
  std::vector<std::string_view> ordered(arguments.begin(), arguments.end());
  std::ranges::stable_sort(ordered, {}, find_flag);
  Settings settings;
  for (const std::string_view argument : ordered) {
    const Flag* flag = find_flag(argument);
    const std::size_t equals = std::min(argument.find('='), argument.size() - 1);
    try {
      flag->apply(settings, argument.substr(equals + 1));
    } catch (const Error& error) {
      throw ValueError(std::string(argument) + ": " + error.what());
    }
  }
  if (settings.sweep && !settings.workload) throw ValueError("--sweep needs a workload");
  return settings;
}

void print_help() {
  std::puts(
      "Usage: rabbet_bench [--flag=value ...]\n\n"
      "Runs the kernels and the joins, or one join if a workload or its parameters are given.\n"
      "Google Benchmark's flags work too, such as --benchmark_list_tests, "
      "--benchmark_filter=REGEX,\n"
      "--benchmark_min_time and --benchmark_format=json.\n");
  for (const Flag& flag : flags) std::printf("  --%-18s%s\n", flag.name, flag.help);
  std::puts("\nWorkloads:");
  for (const NamedWorkload& entry : workloads()) {
    std::printf("  %-20s%s\n", std::string(entry.name).c_str(),
                std::string(entry.description).c_str());
  }
}

std::string short_count(std::size_t count) {
  if (count > 0 && count % 1'000'000 == 0) return std::to_string(count / 1'000'000) + 'M';
  if (count > 0 && count % 1000 == 0) return std::to_string(count / 1000) + 'K';
  return std::to_string(count);
}

}  // namespace rabbet::bench
