#pragma once

// The thin layer over the CUDA runtime. gpu/cuda/ implements it; the tests have a second one that
// keeps "device" memory on the host. All work is queued on the one private stream.

#include <cstddef>
#include <string>

namespace rabbet::gpu::runtime {

struct Card {
  int id = 0;
  std::string name;
  std::size_t memory_bytes = 0;
  std::size_t cache_bytes = 0;
  std::string obstacle;  ///< Why there is no card to use, if there is none.
};

/// Makes no CUDA call.
bool takes_host_data();

/// The device that is current on the calling thread. Starts the driver, but makes no context.
Card find_card();
/// Makes the stream and the pool. Nothing below may be called before.
void open(const Card& card);

/// Null if the device has no room, which leaves it usable.
void* allocate(std::size_t bytes);
/// The memory is reused only after the work that is queued now.
void free(void* memory) noexcept;
void trim_pool();
/// What the card has free, and what the pool holds unused.
std::size_t free_bytes();

void fill(void* device, int byte, std::size_t bytes);
/// From pageable host memory. Waits for it.
void write(void* device, const void* host, std::size_t bytes);
/// From anywhere to the host. Waits for it.
void read(void* host, const void* from, std::size_t bytes);

/// Page-locked host memory, which is never freed.
void* allocate_pinned(std::size_t bytes);
/// Between pinned and device memory. It runs later, so the pinned side must wait behind a fence.
void start_copy(void* to, const void* from, std::size_t bytes);

/// A point in the queue that the host can wait for. It is never freed.
struct Fence;
Fence* make_fence();
void place(Fence* fence);
void wait(Fence* fence);

void follow_stream(void* stream);
void follow_event(void* event);
void finish();
/// For destructors. The next call meets any error that lasts.
void finish_quietly() noexcept;
/// Waits for other libraries' streams too.
void finish_every_stream() noexcept;

/// Brackets the start of a kernel.
class Launch {
 public:
  Launch();
  ~Launch();
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;

  void* stream() const;
  /// Throws if the kernel could not start.
  void check() const;

 private:
  int callers_device_ = 0;
};

}  // namespace rabbet::gpu::runtime
