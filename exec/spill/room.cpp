#include "exec/spill/room.hpp"

#include <algorithm>
#include <bit>

#include "core/text.hpp"
#include "exec/spill/host_store.hpp"
#include "kernels/bits.hpp"

namespace rabbet {
namespace {

constexpr std::size_t kibibyte = 1024;
constexpr std::size_t least_limit = 32 * kibibyte;

/// One wave, and the open pages of one split input, each take this part of the limit at most.
constexpr std::size_t shares = 32;
/// A wave each of input, of its partitions, of matches, of pairs and of output, with their scratch.
constexpr std::size_t waves_in_flight = 12;
/// Both sides of a join, and a partition of it that is split while they are.
constexpr std::size_t splits_in_flight = 3;

/// With less work than this a thread costs more than it gains.
constexpr std::size_t least_bytes_per_worker = 128 * kibibyte;
constexpr std::size_t least_disk_page = 4 * kibibyte;
constexpr std::size_t most_page = 128 * kibibyte;
/// Row lists and matches take about this much, however narrow a row is.
constexpr double least_row_bytes = 16;

std::size_t checked(std::size_t limit) {
  if (limit >= least_limit) return limit;
  throw MemoryError("the memory limit leaves this call " + format_bytes(limit) +
                    ", but it needs at least " + format_bytes(least_limit));
}

Engine bounded(Engine engine, std::size_t limit) {
  Context& context = engine.context;
  context.threads = std::clamp<std::size_t>(limit / shares / least_bytes_per_worker, 1,
                                            engine.ops.workers(context));
  context.results = context.working = std::make_shared<MemoryBudget>(limit, context.results);
  return engine;
}

/// Small pages make for slow disks, and many partitions for small pieces of each batch.
std::size_t choose_fan_out(std::size_t share) {
  return std::max(std::clamp<std::size_t>(share / least_disk_page, 4, 64),
                  std::min<std::size_t>(share / most_page, 256));
}

}  // namespace

Room::Room(Call& call)
    : limit_(checked(call.reserve_memory())),
      callers_stream_(call.resources().stream),
      engine_(bounded(call.engine(), limit_)),
      outward_(engine_),
      for_result_{choose_operators({}, call.inputs()), {}} {
  outward_.context.results = std::make_shared<MemoryBudget>();
  const std::size_t share = limit_ / shares;
  wave_size_ = context().threads == 1 ? 1 : 2 * context().threads;
  batch_bytes_ = std::min(share / wave_size_, ops().batch_rows(context(), max_rows) * 8);
  outward_.context.most_batch_rows = engine_.context.most_batch_rows = batch_rows(0);
  for_result_.context = context();
  for_result_.context.working = for_result_.context.results = call.engine().context.results;
  fan_out_ = choose_fan_out(share);
  page_bytes_ = std::min(std::bit_floor(share / fan_out_), most_page);
  reserve_ =
      waves_in_flight * wave_size_ * batch_bytes_ + splits_in_flight * fan_out_ * page_bytes_;
  store_ = make_host_store(*this, call.overflow_budget(limit_), call.resources().spill_dir);
}

std::size_t Room::batch_rows(double row_bytes) const {
  const double rows = static_cast<double>(batch_bytes_) / std::max(row_bytes, least_row_bytes);
  return std::max<std::size_t>(static_cast<std::size_t>(rows), 1);
}

std::size_t Room::spare() const {
  const std::size_t available = context().working->available();
  return available - std::min(available, reserve_);
}

bool Room::make_spare(std::size_t bytes) const {
  if (bytes <= spare()) return true;
  if (bytes > most_spare()) return false;
  store_->shed(bytes - spare());
  return true;
}

// The wave that was read ahead is part of what the reserve is for.
void Room::check_reserve() const {
  if (context().working->available() >= reserve_ / 4 * 3) return;
  throw LimitReached("the memory limit of " + format_bytes(limit_) +
                     " is too low for rows of this size");
}

// A part should fit with room for uneven hashing, and is quickest if it also fits the cache.
std::size_t Room::parts_for(std::size_t bytes) const {
  const std::size_t target = std::min(
      (limit_ - reserve_) / 3, std::max(engine_.machine().shared_cache_bytes / 2, limit_ / 1024));
  return std::clamp(ceil_div(bytes, target), std::min<std::size_t>(16, fan_out_), fan_out_);
}

void Room::keep(Owner owner) const {
  kept_.push_back(ops().backend() == Backend::cuda ? borrow_for_device(std::move(owner))
                                                   : std::move(owner));
}

void Room::report(Plan& plan) const {
  plan.peak_bytes = context().working->peak();
  plan.spilled_bytes = store_->spilled_bytes();
}

}  // namespace rabbet
