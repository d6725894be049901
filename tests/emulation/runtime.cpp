// gpu/runtime.hpp without a GPU, so that the backend's own sources can be tested on any machine.
//
// It is strict where a real device is. Its memory faults when touched outside a kernel or a copy,
// starts as garbage and has a guard after each allocation. A kernel may take no host address, and
// copies wait until something waits for them. It cannot show a race.

#include "gpu/runtime.hpp"

#include <sanitizer/asan_interface.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "gpu/launch.cuh"
#include "kernels/bits.hpp"
#include "tests/emulation/machine.hpp"

namespace rabbet::gpu::runtime {
namespace {

constexpr std::size_t capacity = Emulation().room;
constexpr std::size_t alignment = 256;
constexpr std::size_t page = std::size_t{64} << 10;
constexpr std::size_t guard_bytes = 64;
constexpr int garbage = 0xA5;

struct Copy {
  void* to;
  const void* from;
  std::size_t bytes;
};

struct Machine {
  std::recursive_mutex mutex;
  // As much again lies unused below, where the address of a partly copied buffer may fall.
  std::byte* memory =
      capacity + static_cast<std::byte*>(mmap(nullptr, 2 * capacity, PROT_NONE,
                                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  std::map<std::size_t, std::size_t> live;  ///< Sizes by position.
  std::vector<Copy> queued;
  int depth = 0;
  std::size_t readable = 0;

  bool holds(const void* address) const {
    return address >= memory - capacity && address < memory + capacity;
  }

  void expose() {
    const std::size_t end =
        live.empty() ? 0 : live.rbegin()->first + live.rbegin()->second + guard_bytes;
    if (end <= readable) return;
    readable = round_up(end, page);
    mprotect(memory, readable, PROT_READ | PROT_WRITE);
  }

  // The system calls cost more than most kernels, and more for every page. Long runs and large
  // inputs repeat each path often enough for a share of them to do.
  void hide() {
    const std::size_t launches = ++emulation().launches;
    const std::size_t period = (launches > 50'000 ? 61 : 1) + readable / (std::size_t{256} << 10);
    if (launches % period != 0) return;
    mprotect(memory, std::exchange(readable, 0), PROT_NONE);
  }
};

Machine& machine() {
  static auto* const instance = new Machine;
  return *instance;
}

void require(bool holds, const char* fault) {
  if (holds) return;
  std::fprintf(stderr, "emulated device: %s\n", fault);
  std::abort();
}

}  // namespace

struct Fence {};

Emulation& emulation() {
  static Emulation instance;
  return instance;
}

bool takes_host_data() { return emulation().takes_host_data; }

Card find_card() { return {0, "an emulated device", capacity, std::size_t{50} << 20, {}}; }

void open(const Card& /*card*/) {}

void* allocate(std::size_t bytes) {
  const Launch running;
  std::size_t at = 0;
  for (const auto& [start, size] : machine().live) {
    if (at + bytes + guard_bytes <= start) break;
    at = round_up(start + size + guard_bytes, alignment);
  }
  if (bytes > free_bytes() || at + bytes + guard_bytes > capacity) return nullptr;
  emulation().peak = std::max(emulation().peak, emulation().used += bytes);
  machine().live[at] = bytes;
  machine().expose();
  std::byte* memory = machine().memory + at;
  ASAN_UNPOISON_MEMORY_REGION(memory, bytes + guard_bytes);
  std::memset(memory, garbage, bytes + guard_bytes);
  ASAN_POISON_MEMORY_REGION(memory + bytes, guard_bytes);
  return memory;
}

void free(void* memory) noexcept {
  const Launch running;
  auto* start = static_cast<std::byte*>(memory);
  const auto entry = machine().live.extract(static_cast<std::size_t>(start - machine().memory));
  require(!entry.empty(), "freed what was not allocated");
  const std::size_t bytes = entry.mapped();
  emulation().used -= bytes;
  ASAN_UNPOISON_MEMORY_REGION(start + bytes, guard_bytes);
  require(std::count(start + bytes, start + bytes + guard_bytes, std::byte{garbage}) == guard_bytes,
          "a kernel wrote past its buffer");
  std::memset(start, garbage, bytes);
  ASAN_POISON_MEMORY_REGION(start, bytes + guard_bytes);
}

void trim_pool() {}

std::size_t free_bytes() {
  const std::lock_guard lock(machine().mutex);
  return emulation().room - std::min(emulation().room, emulation().used);
}

void fill(void* device, int byte, std::size_t bytes) {
  const Launch running;
  if (bytes == 0) return;
  require(machine().holds(device), "filled host memory");
  std::memset(device, byte, bytes);
}

void write(void* device, const void* host, std::size_t bytes) {
  start_copy(device, host, bytes);
  finish();
}

void read(void* host, const void* from, std::size_t bytes) {
  const Launch running;
  if (bytes > 0) std::memcpy(host, from, bytes);
  finish();
}

void* allocate_pinned(std::size_t bytes) { return std::calloc(bytes, 1); }

void start_copy(void* to, const void* from, std::size_t bytes) {
  if (machine().holds(from)) std::atomic_ref(emulation().downloaded) += bytes;
  if (bytes == 0) return;
  // An imported array without rows has its one offset on the host.
  require(machine().holds(to) != machine().holds(from) || bytes <= 8,
          "a copy does not cross the bus");
  const std::lock_guard lock(machine().mutex);
  machine().queued.push_back({to, from, bytes});
}

Fence* make_fence() { return new Fence; }
void place(Fence* /*fence*/) {}
void wait(Fence* /*fence*/) { finish(); }

void follow_stream(void* stream) {
  const std::lock_guard lock(machine().mutex);
  emulation().followed_stream = stream;
}

void follow_event(void* event) {
  const std::lock_guard lock(machine().mutex);
  emulation().followed_event = event;
}

void finish() {
  const Launch running;
  emulation().busy = false;
}

void finish_quietly() noexcept { finish(); }
void finish_every_stream() noexcept { finish(); }

Launch::Launch() {
  machine().mutex.lock();
  ++machine().depth;
  emulation().busy = true;
  machine().expose();
  for (const Copy& copy : machine().queued) std::memcpy(copy.to, copy.from, copy.bytes);
  machine().queued.clear();
}

Launch::~Launch() {
  if (--machine().depth == 0) machine().hide();
  machine().mutex.unlock();
}

}  // namespace rabbet::gpu::runtime

void rabbet::gpu::refuse_host_addresses(const void* argument, std::size_t bytes) {
  for (std::size_t i = 0; i < bytes / sizeof(void*); ++i) {
    char* address = load<char*>(argument, i);
    const auto number = reinterpret_cast<std::uintptr_t>(address);
    if (number >> 44 == 0 || number >> 48 != 0 || runtime::machine().holds(address)) continue;
    unsigned char resident = 0;
    const bool mapped = mincore(address - number % getpagesize(), 1, &resident) == 0;
    runtime::require(!mapped, "a kernel was given an address on the host");
  }
}
