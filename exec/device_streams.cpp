// Streams of batches on the device, and Arrow's device stream interface. That differs from the
// plain one only in what it says of each array, so it is read and written through the plain one.

#include <exception>
#include <memory>
#include <optional>
#include <utility>

#include "core/arrow/located.hpp"
#include "exec/device_arrow.hpp"
#include "rabbet/device.hpp"
#include "rabbet/error.hpp"

namespace rabbet {
namespace {

/// The private data of a stream of one kind that passes on a stream of the other.
template <class Inner>
struct Adapter {
  ArrowHandle<Inner> inner;
  std::exception_ptr refusal = {};  ///< Kept, so that no batch can be skipped.

  template <class Outer>
  static Adapter& of(Outer* outer) {
    return *static_cast<Adapter*>(outer->private_data);
  }

  /// Fills in all but `get_next`.
  template <class Outer>
  static void start(ArrowHandle<Inner> inner, Outer* out) {
    out->private_data = new Adapter{std::move(inner)};
    out->get_schema = [](Outer* outer, ArrowSchema* schema) {
      return of(outer).inner->get_schema(of(outer).inner.get(), schema);
    };
    out->get_last_error = [](Outer* outer) -> const char* {
      ArrowHandle<Inner>& stream = of(outer).inner;
      return stream->get_last_error ? stream->get_last_error(stream.get()) : nullptr;
    };
    out->release = release_state<Adapter>;
  }
};

/// Only this library calls it, so it may throw.
int next_imported(ArrowArrayStream* plain, ArrowArray* out) {
  auto& [stream, refusal] = Adapter<ArrowDeviceArrayStream>::of(plain);
  if (refusal) std::rethrow_exception(refusal);
  ArrowDeviceArray next{};
  if (const int code = stream->get_next(stream.get(), &next)) return code;
  ArrowHandle array(&next.array);
  try {
    if (array.live() && accept_device_array(next) != location_for(stream->device_type)) {
      throw ValueError("an Arrow device stream gave an array on another kind of device");
    }
  } catch (const Error&) {
    refusal = std::current_exception();
    throw;
  }
  array.move_to(out);
  return 0;
}

template <class Import>
auto import_with(Import import, ArrowDeviceArrayStream* source) {
  ArrowHandle stream(source);
  ArrowArrayStream plain{};
  // The import refuses a stream that is left empty here.
  if (!stream.live() || !stream->get_schema || !stream->get_next) {
    return import(Location::host, &plain);
  }
  const Location location = location_for(stream->device_type);
  Adapter<ArrowDeviceArrayStream>::start(std::move(stream), &plain);
  plain.get_next = next_imported;
  return import(location, &plain);
}

template <Location Where>
int next_exported(ArrowDeviceArrayStream* stream, ArrowDeviceArray* out) {
  ArrowHandle<ArrowArrayStream>& plain = Adapter<ArrowArrayStream>::of(stream).inner;
  *out = blank_device_array(Where);
  return plain->get_next(plain.get(), &out->array);
}

}  // namespace

BatchStream copy_to(Location to, BatchStream batches, const Resources& resources) {
  batches.location = to;
  batches.next = [to, resources, next = std::move(batches.next)]() -> std::optional<Batch> {
    std::optional<Batch> batch = next();
    if (!batch) return batch;
    return std::move(copy_to(to, Table{{}, {std::move(*batch)}}, resources).batches[0]);
  };
  return batches;
}

BatchStream import_stream(ArrowDeviceArrayStream* stream) {
  return import_with(import_stream_at, stream);
}

Table import_table(ArrowDeviceArrayStream* stream) { return import_stream(stream).collect(); }

Column import_column(ArrowDeviceArrayStream* stream) {
  return import_with(import_chunks_at, stream);
}

// The copy leaves alone what is in its place, but waits until that is complete.
void export_stream(BatchStream batches, ArrowDeviceArrayStream* out, const Resources& resources) {
  const Location location = batches.location;
  out->device_type = blank_device_array(location).device_type;
  ArrowHandle<ArrowArrayStream> plain;
  export_stream_at(location, copy_to(location, std::move(batches), resources), plain.get());
  Adapter<ArrowArrayStream>::start(std::move(plain), out);
  out->get_next =
      location == Location::host ? next_exported<Location::host> : next_exported<Location::device>;
}

void export_table(Table table, ArrowDeviceArrayStream* out, const Resources& resources) {
  const Location location = location_of(table);
  BatchStream batches = BatchStream::of(std::move(table));
  batches.location = location;
  export_stream(std::move(batches), out, resources);
}

}  // namespace rabbet
