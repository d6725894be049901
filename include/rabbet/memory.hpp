#pragma once

#include <atomic>
#include <cstddef>
#include <limits>
#include <memory>

namespace rabbet {

/// Counts allocations against a limit. Any number of calls and threads may share one.
class MemoryBudget {
 public:
  static constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

  /// Whatever is charged here is charged to `parent` too.
  explicit MemoryBudget(std::size_t limit = unlimited, std::shared_ptr<MemoryBudget> parent = {})
      : limit_(limit), parent_(std::move(parent)) {}

  std::size_t limit() const { return limit_; }
  std::size_t used() const { return used_.load(std::memory_order_relaxed); }
  std::size_t peak() const { return peak_.load(std::memory_order_relaxed); }

  /// The most that `charge` would accept now.
  std::size_t available() const;

  /// Throws `MemoryError`, and charges nothing, if this budget or a parent would be exceeded.
  void charge(std::size_t bytes);
  void refund(std::size_t bytes) noexcept;

 private:
  friend class Lease;
  friend void detach(MemoryBudget& budget);
  friend struct DeviceBudget;

  std::size_t limit_;
  std::shared_ptr<MemoryBudget> parent_;
  std::shared_ptr<MemoryBudget> host_;  ///< Set if this one counts only device memory.
  std::atomic<std::size_t> used_{0};
  std::atomic<std::size_t> peak_{0};
  std::atomic<int> running_calls_{0};
  std::atomic<std::size_t> reservations_{0};
};

/// Returns to the system the freed pages that rabbet keeps for its next call.
void release_memory();

}  // namespace rabbet
