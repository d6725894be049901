#include "gpu/device.hpp"

#include <pthread.h>

#include <atomic>
#include <memory>
#include <string>
#include <utility>

#include "core/text.hpp"
#include "gpu/columns/dense.hpp"
#include "gpu/columns/transfer.hpp"
#include "gpu/operators.hpp"
#include "gpu/process.hpp"
#include "gpu/rows.hpp"
#include "gpu/runtime.hpp"

namespace rabbet::gpu {
namespace {

std::atomic<bool> in_child = false, started = false;
std::atomic<const Operators*> host = nullptr;  ///< Set once the device is open.

const runtime::Card& card() {
  static const auto* const found = [] {
    pthread_atfork(nullptr, nullptr, [] { in_child = true; });
    started = true;
    return new runtime::Card(runtime::find_card());
  }();
  return *found;
}

/// Empty if the GPU can be used.
std::string_view obstacle() {
  if (!card().obstacle.empty() || !forked()) return card().obstacle;
  return "CUDA was started before this process was forked; start workers with 'spawn' instead";
}

/// Lets go of some memory only after `wait`.
class Loan {
 public:
  Loan(Owner memory, void (*wait)() noexcept) : memory_(std::move(memory)), wait_(wait) {}
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;
  ~Loan() {
    if (!forked()) wait_();
  }

 private:
  Owner memory_;
  void (*wait_)() noexcept;
};

class OpenDevice final : public Device {
 public:
  const Operators& operators() const override { return gpu::operators(); }

  int id() const override { return card().id; }
  std::size_t memory_bytes() const override { return card().memory_bytes; }
  std::size_t free_bytes() const override { return runtime::free_bytes(); }
  std::size_t cache_bytes() const override { return card().cache_bytes; }

  void follow_stream(void* stream) const override { runtime::follow_stream(stream); }
  void follow_event(void* event) const override { runtime::follow_event(event); }
  void finish() const override { runtime::finish(); }

  void move(const Context& context, std::span<Array* const> arrays, Location to) const override {
    transfer(context, arrays, to, Audience::anyone);
  }

  RowBounds bounds(const Context& context, const Buffer<RowId>& rows) const override {
    return row_bounds(context, rows);
  }

  Buffer<std::byte> dense(const Context& context, const Column& column) const override {
    return dense_values(context, column);
  }
  Buffer<std::int64_t> signed_rows(const Context& context,
                                   const Buffer<RowId>& rows) const override {
    return gpu::signed_rows(context, rows);
  }

  Owner lend(Owner memory) const override {
    return std::make_shared<Loan>(std::move(memory), runtime::finish_every_stream);
  }
  Owner borrow(Owner memory) const override {
    return std::make_shared<Loan>(std::move(memory), runtime::finish_quietly);
  }
};

}  // namespace

bool forked() { return in_child; }

const Operators& host_operators() { return *host; }

BackendStatus status() {
  if (!obstacle().empty()) return {Backend::cuda, false, std::string(obstacle())};
  return {Backend::cuda, true, card().name + ", " + format_bytes(card().memory_bytes)};
}

bool takes_host_data() { return runtime::takes_host_data(); }

std::optional<std::size_t> known_cache_bytes() {
  if (!(started || takes_host_data()) || !obstacle().empty()) return std::nullopt;
  return card().cache_bytes;
}

const Device& device(const Operators& host_side) {
  if (!obstacle().empty()) {
    throw ValueError("backend 'cuda' cannot be used: " + std::string(obstacle()));
  }
  static const auto* const instance = [&] {
    runtime::open(card());
    host = &host_side;
    return new OpenDevice;
  }();
  return *instance;
}

void release_memory() {
  if (host != nullptr && !forked()) runtime::trim_pool();
}

}  // namespace rabbet::gpu
