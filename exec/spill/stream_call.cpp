#include "exec/spill/stream_call.hpp"

#include <algorithm>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "core/footprint.hpp"
#include "core/system_memory.hpp"
#include "rabbet/streams.hpp"

namespace rabbet {
namespace {

/// Everything that a stream holds until it ends. Each member needs those before it.
struct Running {
  Running(const Hints& hints, Resources given, Locations inputs, std::size_t batch_rows,
          MakeWork make)
      : resources(std::move(given)),
        call(hints, resources, inputs, true),
        room(call),
        work(make(room)),
        batches(work->rows(batch_rows)) {}

  std::optional<Batch> next() {
    if (room.context().monitor) room.context().monitor->adopt_thread();
    room.context().check_stop();
    std::optional<Batch> batch = batches.next();
    rows += batch ? batch->rows : 0;
    if (!batch) call.finish(work->plan(), rows, work->schema());
    return batch ? std::optional(deliver(room.outward().context, std::move(*batch))) : batch;
  }

  Resources resources;
  Call call;
  Room room;
  std::unique_ptr<StreamedWork> work;
  Generator<Batch> batches;
  std::uint64_t rows = 0;
};

class Reader {
 public:
  explicit Reader(std::unique_ptr<Running> running) : running_(std::move(running)) {}

  std::optional<Batch> next() {
    const std::lock_guard lock(mutex_);
    std::optional<Batch> batch;
    try {
      if (running_) batch = running_->next();
    } catch (...) {
      failure_ = std::current_exception();
    }
    if (!batch) running_.reset();
    if (failure_) std::rethrow_exception(failure_);
    return batch;
  }

 private:
  std::mutex mutex_;
  std::unique_ptr<Running> running_;
  std::exception_ptr failure_;  ///< Kept, so that a failed stream never looks complete.
};

}  // namespace

BatchStream stream_call(const Hints& hints, const Resources& resources, Locations inputs,
                        std::size_t batch_rows, MakeWork make) {
  if (batch_rows == 0) throw ValueError("batch_rows must be at least 1");
  auto running =
      std::make_unique<Running>(hints, resources, inputs, std::min(batch_rows, max_rows), make);
  Schema schema = running->work->schema();
  return {std::move(schema),
          [reader = std::make_shared<Reader>(std::move(running))] { return reader->next(); },
          inputs.first};
}

StreamInput read_if_small(BatchStream stream, const Resources& resources) {
  std::size_t limit =
      std::min(resources.memory_limit.value_or(MemoryBudget::unlimited), available_memory());
  if (resources.budget) limit = std::min(limit, resources.budget->available());
  if (stream.location == Location::device)
    limit = std::min({limit, resources.device_memory_limit.value_or(limit), free_device_memory()});
  const Call call({}, resources, {}, true);
  Table head{stream.schema};
  for (std::size_t bytes = 0; bytes <= limit / 8;) {
    call.engine().context.check_stop();
    std::optional<Batch> batch = stream.next();
    if (!batch) return head;
    bytes += footprint(*batch);
    head.batches.push_back(std::move(*batch));
  }
  stream.next = [first = BatchStream::of(std::move(head)).next, rest = std::move(stream.next)] {
    std::optional<Batch> batch = first();
    return batch ? batch : rest();
  };
  return stream;
}

Result collect_call(Call& call, MakeWork make) {
  const Room room(call);
  const std::unique_ptr<StreamedWork> work = make(room);
  Generator<Batch> batches = work->rows(max_rows);
  Table table = BatchStream{work->schema(), [&] { return batches.next(); }}.collect();
  return call.finish({std::move(table), work->plan()});
}

}  // namespace rabbet
