#include "core/system_memory.hpp"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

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

struct CgroupFiles {
  const char *marker, *root, *limit, *usage, *reclaimable;
};

constexpr CgroupFiles cgroup_versions[] = {
    {"0::", "/sys/fs/cgroup", "/memory.max", "/memory.current", "inactive_file"},
    {":memory:", "/sys/fs/cgroup/memory", "/memory.limit_in_bytes", "/memory.usage_in_bytes",
     "total_inactive_file"},
};

struct Group {
  const CgroupFiles* files;
  std::string folder;

  std::size_t limit() const {
    return read_number(folder + files->limit).value_or(std::numeric_limits<std::size_t>::max());
  }

  std::size_t free() const {
    const std::size_t total = limit();
    const std::size_t usage = read_number(folder + files->usage).value_or(0);
    const std::size_t cache = read_number(folder + "/memory.stat", files->reclaimable).value_or(0);
    return total - std::min(total, usage - std::min(usage, cache));
  }
};

std::size_t physical_memory() {
  return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
}

/// The process's control groups and their ancestors, without those that allow all of memory.
std::vector<Group> find_limiting_groups() {
  std::vector<Group> groups;
  std::ifstream listing("/proc/self/cgroup");
  for (std::string line; std::getline(listing, line);) {
    for (const CgroupFiles& files : cgroup_versions) {
      const std::string_view marker = files.marker;
      const std::size_t at = line.find(marker);
      if (at == std::string::npos) continue;
      for (std::string path = line.substr(at + marker.size());; path.erase(path.rfind('/'))) {
        const Group group{&files, files.root + path};
        if (group.limit() < physical_memory()) groups.push_back(group);
        if (path.find('/') == std::string::npos) break;
      }
    }
  }
  return groups;
}

const std::vector<Group>& limiting_groups() {
  static const auto* const groups = new auto(find_limiting_groups());  // Calls may run during exit.
  return *groups;
}

}  // namespace

std::size_t total_memory() {
  static const std::size_t total = [] {
    std::size_t least = physical_memory();
    for (const Group& group : limiting_groups()) least = std::min(least, group.limit());
    return least;
  }();
  return total;
}

std::size_t available_memory() {
  // Reading the files takes longer than a small join does.
  using Clock = std::chrono::steady_clock;
  thread_local Clock::time_point expiry;
  thread_local std::size_t bytes = 0;
  if (const auto now = Clock::now(); now >= expiry) {
    const auto kibibytes = read_number("/proc/meminfo", "MemAvailable:");
    bytes = kibibytes ? *kibibytes * 1024 : total_memory();
    for (const Group& group : limiting_groups()) bytes = std::min(bytes, group.free());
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
