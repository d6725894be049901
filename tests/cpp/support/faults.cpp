#include "tests/cpp/support/faults.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <new>

#include "core/allocate.hpp"

namespace rabbet::test {
namespace {

std::atomic<bool> armed = false;
Fault armed_fault;
std::atomic<std::ptrdiff_t> countdown = 0;
std::atomic<std::ptrdiff_t> blocks = 0;

bool strikes(Fault fault) {
  if (!armed || armed_fault != fault) return false;
  const std::ptrdiff_t left = countdown--;
  return left == 0 || (left < 0 && fault == Fault::full_disk);
}

void* take_block(std::size_t size) noexcept {
  blocks.fetch_add(1, std::memory_order_relaxed);
  return std::malloc(size);
}

void free_block(void* block) noexcept {
  if (block != nullptr) blocks.fetch_sub(1, std::memory_order_relaxed);
  std::free(block);
}

}  // namespace

Injection::Injection(Fault fault, std::size_t skipped) {
  armed_fault = fault;
  countdown = static_cast<std::ptrdiff_t>(skipped);
  armed = true;
}

Injection::~Injection() { armed = false; }

bool Injection::struck() const { return countdown < 0; }

std::ptrdiff_t live_blocks() { return blocks; }

}  // namespace rabbet::test

using rabbet::test::Fault;
using rabbet::test::strikes;

void* operator new(std::size_t size) {
  if (strikes(Fault::limit_reached)) throw rabbet::LimitReached("injected");
  void* block = strikes(Fault::bad_alloc) ? nullptr : rabbet::test::take_block(size);
  return block != nullptr ? block : throw std::bad_alloc();
}

void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return rabbet::test::take_block(size);
}

void operator delete(void* block) noexcept { rabbet::test::free_block(block); }
void operator delete(void* block, std::size_t /*size*/) noexcept {
  rabbet::test::free_block(block);
}

extern "C" ssize_t pwrite(int file, const void* data, std::size_t size, off_t position) {
  if (strikes(Fault::short_write)) size -= size / 2;
  if (!strikes(Fault::full_disk)) return syscall(SYS_pwrite64, file, data, size, position);
  errno = ENOSPC;
  return -1;
}

extern "C" ssize_t pread(int file, void* data, std::size_t size, off_t position) {
  return strikes(Fault::early_end) ? 0 : syscall(SYS_pread64, file, data, size, position);
}
