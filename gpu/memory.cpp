#include "gpu/memory.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "core/text.hpp"
#include "gpu/process.hpp"
#include "kernels/bits.hpp"

namespace rabbet::gpu {
namespace {

class Allocation {
 public:
  Allocation(BudgetPtr budget, std::size_t bytes) : budget_(std::move(budget)), size_(bytes) {
    budget_->charge(size_);
    try {
      if (forked()) throw ValueError("CUDA cannot be used after a fork");
      memory_ = runtime::allocate(size_);
      if (memory_ == nullptr) throw LimitReached("the GPU has no room for " + format_bytes(bytes));
    } catch (...) {
      budget_->refund(size_);
      throw;
    }
  }

  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;

  ~Allocation() {
    if (!forked()) runtime::free(memory_);
    budget_->refund(size_);
  }

  std::byte* data() const { return static_cast<std::byte*>(memory_); }

 private:
  BudgetPtr budget_;
  std::size_t size_;
  void* memory_ = nullptr;
};

}  // namespace

// Arrow allows no null buffer even where it is empty, so nothing takes less than a word.
Buffer<std::byte> allocate_device(const BudgetPtr& budget, std::size_t bytes) {
  auto allocation =
      std::make_shared<Allocation>(budget, std::max<std::size_t>(round_up(bytes, 4), 4));
  std::byte* data = allocation->data();
  return {data, bytes, std::move(allocation), Location::device};
}

}  // namespace rabbet::gpu
