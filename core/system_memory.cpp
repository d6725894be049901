#include "core/system_memory.hpp"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

namespace rabbet {
namespace {

/// The number after `label` in a file of labelled lines; with no label, the file's first number.
std::optional<std::size_t> read_number(const std::string& path, std::string_view label = {}) {
  std::ifstream file(path);
  for (std::string word; !label.empty() && file >> word && word != label;) {
  }
  std::size_t number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

struct Limit {
  std::size_t total = std::numeric_limits<std::size_t>::max();
  std::size_t free = total;
};

struct CgroupFiles {
  const char *marker, *root, *limit, *usage, *reclaimable;
};

constexpr CgroupFiles cgroup_versions[] = {
    {"0::", "/sys/fs/cgroup", "/memory.max", "/memory.current", "inactive_file"},
    {":memory:", "/sys/fs/cgroup/memory", "/memory.limit_in_bytes", "/memory.usage_in_bytes",
     "total_inactive_file"},
};

/// Tightens `limit` by a control group and each of its ancestors.
void apply_group(const CgroupFiles& files, std::string group, Limit& limit) {
  for (;; group.erase(group.rfind('/'))) {
    const std::string folder = files.root + group;
    if (const auto total = read_number(folder + files.limit)) {
      const std::size_t usage = read_number(folder + files.usage).value_or(0);
      const std::size_t cache = read_number(folder + "/memory.stat", files.reclaimable).value_or(0);
      limit.total = std::min(limit.total, *total);
      limit.free = std::min(limit.free, *total - std::min(*total, usage - std::min(usage, cache)));
    }
    if (group.find('/') == std::string::npos) return;
  }
}

Limit container_limit() {
  Limit limit;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    for (const CgroupFiles& files : cgroup_versions) {
      const std::string_view marker = files.marker;
      if (const std::size_t at = line.find(marker); at != std::string::npos) {
        apply_group(files, line.substr(at + marker.size()), limit);
      }
    }
  }
  return limit;
}

}  // namespace

std::size_t total_memory() {
  static const std::size_t total =
      std::min(static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)),
               container_limit().total);
  return total;
}

std::size_t available_memory() {
  // Reading the files takes longer than a small join does.
  using Clock = std::chrono::steady_clock;
  thread_local Clock::time_point expiry;
  thread_local std::size_t bytes = 0;
  if (const auto now = Clock::now(); now >= expiry) {
    const auto kibibytes = read_number("/proc/meminfo", "MemAvailable:");
    bytes = std::min(kibibytes ? *kibibytes * 1024 : total_memory(), container_limit().free);
    expiry = now + std::chrono::milliseconds(50);
  }
  return bytes;
}

CacheSizes cache_sizes() {
  static const CacheSizes sizes = [] {
    const auto level = [](char index, std::size_t usual_kibibytes) {
      const std::string folder = std::string("/sys/devices/system/cpu/cpu0/cache/index") + index;
      return read_number(folder + "/size").value_or(usual_kibibytes) * 1024;
    };
    return CacheSizes{level('2', 1024), level('3', 16384)};
  }();
  return sizes;
}

}  // namespace rabbet
