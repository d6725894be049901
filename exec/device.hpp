#pragma once

// Which backend a call's data selects, and how results reach the memory that the caller expects.

#include <cstddef>

#include "core/operators.hpp"
#include "kernels/row_bounds.hpp"
#include "rabbet/options.hpp"
#include "rabbet/table.hpp"

namespace rabbet {

namespace gpu {
class Device;
}
struct StreamInput;

/// Throws a `ValueError` that says why, if there is none.
const gpu::Device& the_device();

/// Where a call's inputs lie. A table is on the device if any of its arrays is.
struct Locations {
  Location first = Location::host;
  bool any_on_device = false;

  static Locations of(const Batch& batch);
  static Locations of(const Table& table);
  static Locations of(const Table& first, const Table& second);
  /// Only a stream on the device has a streamed result left there, and a table does not.
  static Locations streamed(const StreamInput& first, const StreamInput* second = nullptr);
};

/// Host data stays on the CPU unless a hint says otherwise. Throws `ValueError` if the backend is
/// absent, or cannot read the inputs.
const Operators& choose_operators(const Hints& hints, Locations inputs);

std::size_t device_memory();
std::size_t free_device_memory();
std::size_t device_cache();

/// Puts the device's work behind the caller's stream, and returns what waits for that work when it
/// goes. Null for the CPU.
Owner begin_device_work(const Operators& ops, const Resources& resources);

/// An owner that lets go of the memory only when the device has finished its queued work.
Owner borrow_for_device(Owner memory);

/// For a batch that a call lets go of before it ends. Puts later work behind the caller's `stream`,
/// and keeps the batch's memory until the device has finished with it.
Batch admit(Batch batch, void* stream);

struct GivenRows {
  Buffer<RowId> rows;
  RowBounds bounds;
};

/// A caller's rows, in the backend's memory. Rows on the device need its backend.
GivenRows backend_rows(const Operators& ops, const Context& context, const Buffer<RowId>& rows);

template <class T>
Buffer<T> as_buffer(const Array& array) {
  return {const_cast<T*>(array.values<T>().data()), array.length, array.owner, array.location};
}

/// A result, complete and at `context.home`. What is on the host and wanted there is left alone.
Array deliver(const Context& context, Array array);
Batch deliver(const Context& context, Batch batch);
Table deliver(const Context& context, Table table);

template <class T>
Buffer<T> deliver(const Context& context, const Buffer<T>& values) {
  if (values.location() == Location::host && context.home == Location::host) return values;
  return as_buffer<T>(deliver(context, Array::of(values)));
}

}  // namespace rabbet
