#pragma once

#include <cstddef>
#include <map>
#include <mutex>
#include <set>
#include <utility>

namespace rabbet {

/// Hands out runs of huge-page memory, and keeps a bounded amount of freed pages for reuse:
/// faulting in fresh ones can cost more than the join.
class PagePool {
 public:
  /// Sizes are multiples of this.
  static constexpr std::size_t grain = 4096;

  static PagePool& instance();

  /// Null if the system refuses. Before it maps new pages, it unmaps idle ones beyond `idle_limit`.
  std::byte* acquire(std::size_t bytes, std::size_t idle_limit);
  void release(std::byte* run, std::size_t bytes) noexcept;

  /// Unmaps every idle huge page.
  void clear();
  std::size_t idle_bytes();

 private:
  PagePool();

  void add(std::byte* run, std::size_t bytes);
  void remove(std::byte* run, std::size_t bytes);
  void trim(std::size_t idle_limit);

  std::mutex mutex_;
  std::map<std::byte*, std::size_t> by_address_;  ///< The idle runs; no two are adjacent.
  std::set<std::pair<std::size_t, std::byte*>> by_size_;
  std::size_t idle_ = 0;
  std::size_t most_idle_;
};

}  // namespace rabbet
