#include "core/allocate.hpp"

#include <sanitizer/asan_interface.h>

#include <algorithm>
#include <cstdlib>
#include <string>

#include "core/page_pool.hpp"
#include "core/text.hpp"
#include "kernels/bits.hpp"
#include "rabbet/error.hpp"

namespace rabbet {
namespace {

constexpr std::size_t alignment = 64;
constexpr std::size_t least_pooled_bytes = std::size_t{32} << 10;

class Allocation {
 public:
  Allocation(BudgetPtr budget, std::size_t usable, bool pooled)
      : budget_(std::move(budget)),
        size_(round_up(usable, pooled ? PagePool::grain : alignment)),
        pooled_(pooled) {
    budget_->charge(size_);
    base_ = pooled_ ? PagePool::instance().acquire(size_, budget_->available())
                    : static_cast<std::byte*>(std::malloc(size_ + alignment));
    if (base_ == nullptr) {
      budget_->refund(size_);
      const std::string message = "the system has no memory left for " + format_bytes(usable);
      throw LimitReached(message);
    }
    ASAN_UNPOISON_MEMORY_REGION(data(), usable);
    ASAN_POISON_MEMORY_REGION(data() + usable, size_ - usable);
  }

  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;

  ~Allocation() {
    if (pooled_) {
      ASAN_UNPOISON_MEMORY_REGION(base_, size_);
      PagePool::instance().release(base_, size_);
    } else {
      std::free(base_);
    }
    budget_->refund(size_);
  }

  // Aligned by hand, because the C library's aligned allocation bypasses its per-thread caches.
  std::byte* data() const { return base_ + -reinterpret_cast<std::uintptr_t>(base_) % alignment; }

 private:
  BudgetPtr budget_;
  std::size_t size_;
  bool pooled_;
  std::byte* base_ = nullptr;
};

Buffer<std::byte> make_buffer(const BudgetPtr& budget, std::size_t bytes, std::size_t padding,
                              bool pooled) {
  auto allocation =
      std::make_shared<Allocation>(DeviceBudget::host_side(budget), bytes + padding, pooled);
  std::byte* data = allocation->data();
  return {data, bytes, std::move(allocation)};
}

}  // namespace

Buffer<std::byte> allocate_bytes(const BudgetPtr& budget, std::size_t bytes) {
  return make_buffer(budget, bytes, allocation_padding, bytes >= least_pooled_bytes);
}

Buffer<std::byte> allocate_pages(const BudgetPtr& budget, std::size_t bytes) {
  return make_buffer(budget, bytes, 0, bytes >= PagePool::grain);
}

BudgetPtr DeviceBudget::make(std::size_t limit, BudgetPtr parent, BudgetPtr host) {
  auto budget = std::make_shared<MemoryBudget>(limit, std::move(parent));
  budget->host_ = std::move(host);
  return budget;
}

void detach(MemoryBudget& budget) {
  if (budget.parent_) std::exchange(budget.parent_, nullptr)->refund(budget.used());
}

std::size_t MemoryBudget::available() const {
  const std::size_t own = limit_ - std::min(limit_, used());
  return parent_ ? std::min(own, parent_->available()) : own;
}

void MemoryBudget::charge(std::size_t bytes) {
  std::size_t before = used();
  do {
    if (bytes > limit_ - before) {
      throw LimitReached("allocating " + format_bytes(bytes) + " with " + format_bytes(before) +
                         " in use would pass the memory limit of " + format_bytes(limit_));
    }
  } while (!used_.compare_exchange_weak(before, before + bytes, std::memory_order_relaxed));
  try {
    if (parent_) parent_->charge(bytes);
  } catch (...) {
    used_.fetch_sub(bytes, std::memory_order_relaxed);
    throw;
  }
  for (std::size_t seen = peak(); seen < before + bytes;) {
    if (peak_.compare_exchange_weak(seen, before + bytes, std::memory_order_relaxed)) break;
  }
}

void MemoryBudget::refund(std::size_t bytes) noexcept {
  used_.fetch_sub(bytes, std::memory_order_relaxed);
  if (parent_) parent_->refund(bytes);
}

}  // namespace rabbet
