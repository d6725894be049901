#include "gpu/columns/staging.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <list>
#include <mutex>

#include "gpu/process.hpp"
#include "gpu/runtime.hpp"
#include "kernels/bits.hpp"

namespace rabbet::gpu {
namespace {

constexpr std::size_t window_bytes = std::size_t{8} << 20;
constexpr std::size_t task_bytes = std::size_t{256} << 10;

struct Stage {
  std::byte* memory = static_cast<std::byte*>(runtime::allocate_pinned(window_bytes));
  runtime::Fence* idle = runtime::make_fence();  ///< Follows the last copy that used the memory.
};

/// Pinning is slow, so stages are kept: as many pairs as there have been copies at one time.
class Stages {
 public:
  Stages() {
    const std::lock_guard lock(spare().mutex);
    if (spare().pairs.empty()) spare().pairs.emplace_front();
    pair_.splice(pair_.begin(), spare().pairs, spare().pairs.begin());
  }
  Stages(const Stages&) = delete;
  Stages& operator=(const Stages&) = delete;
  ~Stages() {
    const std::lock_guard lock(spare().mutex);
    spare().pairs.splice(spare().pairs.begin(), pair_);
  }

  const Stage& of_window(std::size_t window) const { return pair_.front()[window % 2]; }

 private:
  using Pairs = std::list<std::array<Stage, 2>>;
  struct Spare {
    std::mutex mutex;
    Pairs pairs;
  };

  static Spare& spare() {
    static auto* const instance = new Spare;
    return *instance;
  }

  Pairs pair_;
};

/// Calls `use(source, place, size)` for what the segments have in [`begin`, `end`) of the block.
template <class Use>
void for_each_overlap(std::span<const Segment> segments, std::size_t begin, std::size_t end,
                      Use use) {
  auto at = std::ranges::partition_point(
      segments, [&](const Segment& s) { return s.place + s.size <= begin; });
  for (; at != segments.end() && at->place < end; ++at) {
    const std::size_t first = std::max(begin, at->place);
    use(at->source + (first - at->place), first, std::min(end, at->place + at->size) - first);
  }
}

/// Shares a range among the host's threads: one alone copies slower than the bus.
void in_parallel(const Context& context, std::size_t begin, std::size_t end,
                 FunctionRef<void(std::size_t, std::size_t)> copy) {
  host_operators().for_each(context, ceil_div(end - begin, task_bytes), [&](std::size_t task) {
    const std::size_t first = begin + task * task_bytes;
    copy(first, std::min(end, first + task_bytes));
  });
}

void upload(const Context& context, std::span<const Segment> segments,
            const Buffer<std::byte>& block) {
  const Stages stages;
  for (std::size_t begin = 0; begin < block.size(); begin += window_bytes) {
    const Stage& stage = stages.of_window(begin / window_bytes);
    const std::size_t end = std::min(block.size(), begin + window_bytes);
    runtime::wait(stage.idle);
    in_parallel(context, begin, end, [&](std::size_t first, std::size_t last) {
      for_each_overlap(segments, first, last, [&](auto* source, auto place, auto size) {
        std::memcpy(stage.memory + (place - begin), source, size);
      });
    });
    runtime::start_copy(block.data() + begin, stage.memory, end - begin);
    runtime::place(stage.idle);
  }
}

void download(const Context& context, std::span<const Segment> segments,
              const Buffer<std::byte>& block) {
  const Stages stages;
  const auto fetch = [&](std::size_t begin) {
    const Stage& stage = stages.of_window(begin / window_bytes);
    for_each_overlap(segments, begin, begin + window_bytes,
                     [&](auto* source, auto place, auto size) {
                       runtime::start_copy(stage.memory + (place - begin), source, size);
                     });
    runtime::place(stage.idle);
  };
  fetch(0);
  for (std::size_t begin = 0; begin < block.size(); begin += window_bytes) {
    const Stage& stage = stages.of_window(begin / window_bytes);
    const std::size_t end = std::min(block.size(), begin + window_bytes);
    if (end < block.size()) fetch(end);
    runtime::wait(stage.idle);
    // Between the segments a stage still holds earlier copies' data, which must not leak out.
    in_parallel(context, begin, end, [&](std::size_t first, std::size_t last) {
      for_each_overlap(segments, first, last, [&](auto* /*source*/, auto place, auto size) {
        std::memcpy(block.data() + place, stage.memory + (place - begin), size);
      });
    });
  }
}

}  // namespace

void copy_across(const Context& context, std::span<const Segment> segments,
                 const Buffer<std::byte>& block) {
  (block.location() == Location::device ? upload : download)(context, segments, block);
}

}  // namespace rabbet::gpu
