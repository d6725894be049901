#include "core/page_pool.hpp"

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <new>

#include "core/system_memory.hpp"
#include "kernels/bits.hpp"

namespace rabbet {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20;

/// The bytes from `at` to the next huge-page boundary.
std::size_t gap_to_boundary(const std::byte* at) {
  return -reinterpret_cast<std::uintptr_t>(at) % huge_page;
}

std::byte* map_huge_pages(std::size_t bytes) {
  void* mapped =
      mmap(nullptr, bytes + huge_page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  // The excess goes from the front where it can: mappings grow downwards, so this run then adjoins
  // the previous one and the two can merge.
  auto* base = static_cast<std::byte*>(mapped);
  const std::size_t head = gap_to_boundary(base + 1) + 1;
  munmap(base, head);
  if (head < huge_page) munmap(base + head + bytes, huge_page - head);
#ifdef MADV_HUGEPAGE
  madvise(base + head, bytes, MADV_HUGEPAGE);
#endif
  return base + head;
}

}  // namespace

PagePool::PagePool() : most_idle_(std::min(total_memory() / 16, std::size_t{1} << 30)) {
  // A forked child must not inherit the lock from a thread that it lacks.
  const auto unlock = [] { instance().mutex_.unlock(); };
  pthread_atfork([] { instance().mutex_.lock(); }, unlock, unlock);
}

PagePool& PagePool::instance() {
  static auto* const pool = new PagePool;  // Never destroyed: results may outlive any static.
  return *pool;
}

std::byte* PagePool::acquire(std::size_t bytes, std::size_t idle_limit) {
  const std::lock_guard lock(mutex_);
  std::size_t size = round_up(bytes, huge_page);
  std::byte* run = nullptr;
  if (const auto fit = by_size_.lower_bound({bytes, nullptr}); fit != by_size_.end()) {
    size = fit->first;
    run = fit->second;
    remove(run, size);
  } else {
    trim(idle_limit);
    // The system would grant the pages, and kill the process once they were used.
    if (size + total_memory() / 50 > available_memory()) return nullptr;
    run = map_huge_pages(size);
    if (run == nullptr) return nullptr;
  }
  // Taken from the top, so that what is left can merge with the next mapping.
  if (size > bytes) add(run, size - bytes);
  return run + (size - bytes);
}

void PagePool::release(std::byte* run, std::size_t bytes) noexcept {
  const std::lock_guard lock(mutex_);
  try {
    add(run, bytes);
    trim(most_idle_);
  } catch (const std::bad_alloc&) {
    return;  // With no room to record the run, losing it is all that is left.
  }
}

void PagePool::clear() {
  const std::lock_guard lock(mutex_);
  trim(0);
}

std::size_t PagePool::idle_bytes() {
  const std::lock_guard lock(mutex_);
  return idle_;
}

void PagePool::add(std::byte* run, std::size_t bytes) {
  if (const auto after = by_address_.find(run + bytes); after != by_address_.end()) {
    bytes += after->second;
    remove(after->first, after->second);
  }
  if (const auto next = by_address_.lower_bound(run); next != by_address_.begin()) {
    if (const auto [start, size] = *std::prev(next); start + size == run) {
      remove(start, size);
      run = start;
      bytes += size;
    }
  }
  by_address_.emplace(run, bytes);
  by_size_.emplace(bytes, run);
  idle_ += bytes;
}

void PagePool::remove(std::byte* run, std::size_t bytes) {
  by_address_.erase(run);
  by_size_.erase({bytes, run});
  idle_ -= bytes;
}

// Smaller runs go first, as they are the least likely to serve a later request.
void PagePool::trim(std::size_t idle_limit) {
  auto next = by_size_.lower_bound({huge_page, nullptr});
  while (idle_ > idle_limit && next != by_size_.end()) {
    const auto [size, run] = *next++;
    const std::size_t head = gap_to_boundary(run);
    const std::size_t unmapped =
        std::min((size - head) / huge_page, ceil_div(idle_ - idle_limit, huge_page)) * huge_page;
    if (unmapped == 0) continue;
    remove(run, size);
    munmap(run + head, unmapped);
    if (head > 0) add(run, head);
    if (head + unmapped < size) add(run + head + unmapped, size - head - unmapped);
  }
}

}  // namespace rabbet
