#pragma once

// All that the rest of the library sees of the GPU.

#include <cstddef>
#include <optional>
#include <span>

#include "core/operators.hpp"
#include "kernels/row_bounds.hpp"
#include "rabbet/system.hpp"

namespace rabbet::gpu {

/// The GPU that this process uses. All its work goes through one private stream, so whatever one
/// call or thread has started, every later one follows.
class Device {
 public:
  virtual ~Device() = default;

  virtual const Operators& operators() const = 0;

  virtual int id() const = 0;
  virtual std::size_t memory_bytes() const = 0;
  /// What could be allocated now. Asking takes longer than a small join.
  virtual std::size_t free_bytes() const = 0;
  virtual std::size_t cache_bytes() const = 0;

  /// Later work follows what is queued on a `cudaStream_t`, or precedes a `cudaEvent_t`.
  virtual void follow_stream(void* stream) const = 0;
  virtual void follow_event(void* event) const = 0;
  /// Waits for all the work so far.
  virtual void finish() const = 0;

  /// Replaces each array that is not at `to` by a copy there, charged to `context.results`.
  virtual void move(const Context&, std::span<Array* const> arrays, Location to) const = 0;

  /// Of rows that a caller gave on the device.
  virtual RowBounds bounds(const Context&, const Buffer<RowId>& rows) const = 0;

  // As `dense_on_device` and `signed_on_device`, whose rows are on the device here.
  virtual Buffer<std::byte> dense(const Context&, const Column&) const = 0;
  virtual Buffer<std::int64_t> signed_rows(const Context&, const Buffer<RowId>&) const = 0;

  /// The owner to give a caller in place of `memory`. The caller's own streams may still be reading
  /// when it lets go, so this one first waits for them.
  virtual Owner lend(Owner memory) const = 0;
  /// The same for a caller's memory that queued work may be reading: this owner waits for that.
  virtual Owner borrow(Owner memory) const = 0;
};

/// Starts the driver, if there is one.
BackendStatus status();

/// Whether `backend="auto"` may send host data to the GPU: the build's `RABBET_AUTO_CUDA`.
bool takes_host_data();

/// The size of the GPU's cache, if there is a GPU and either its driver has been started or it
/// `takes_host_data`. Starting the driver is slow, and bars CUDA to forked children.
std::optional<std::size_t> known_cache_bytes();

/// `host` does what a GPU does badly, such as gathering nested values. Throws a `ValueError` that
/// says why, if there is no GPU to use.
const Device& device(const Operators& host);

/// Returns freed memory to the driver. Does not start it.
void release_memory();

}  // namespace rabbet::gpu
