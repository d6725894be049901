#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include "rabbet/buffer.hpp"
#include "rabbet/error.hpp"
#include "rabbet/memory.hpp"

namespace rabbet {

using BudgetPtr = std::shared_ptr<MemoryBudget>;

/// A budget or the system refused memory. Work that holds less at once may still succeed.
struct LimitReached : MemoryError {
  using MemoryError::MemoryError;
};

/// Takes what a budget holds off its parent's account. No other thread may be using the budget.
void detach(MemoryBudget& budget);

struct DeviceBudget {
  /// A budget for device memory alone. Host memory that is asked of it is charged to `host`, so
  /// code that serves both backends need not know which memory it takes.
  static BudgetPtr make(std::size_t limit, BudgetPtr parent, BudgetPtr host);
  /// The budget itself, unless it is for device memory alone.
  static const BudgetPtr& host_side(const BudgetPtr& budget) {
    return budget->host_ ? budget->host_ : budget;
  }
};

/// Vector loops may read and write this many bytes past the end of any allocation.
inline constexpr std::size_t allocation_padding = 64;

/// Uninitialised host memory, aligned to 64 bytes and charged to `budget` until it is freed.
Buffer<std::byte> allocate_bytes(const BudgetPtr& budget, std::size_t bytes);

/// Like `allocate_bytes`, without padding. Whole pages come from the pool, however few they are:
/// the C library would keep thousands of small blocks long after they are freed.
Buffer<std::byte> allocate_pages(const BudgetPtr& budget, std::size_t bytes);

template <class T>
Buffer<T> allocate(const BudgetPtr& budget, std::size_t count) {
  static_assert(std::is_trivially_copyable_v<T>);
  const auto bytes = allocate_bytes(budget, count * sizeof(T));
  return {reinterpret_cast<T*>(bytes.data()), count, bytes.owner()};
}

/// One owner for several buffers.
inline Owner own_all(std::vector<Owner> owners) {
  return std::make_shared<std::vector<Owner>>(std::move(owners));
}

}  // namespace rabbet
