#include <cerrno>
#include <exception>
#include <functional>
#include <memory>
#include <new>
#include <optional>

#include "core/arrow/handle.hpp"
#include "core/arrow/located.hpp"
#include "core/arrow/schema.hpp"
#include "core/layout.hpp"
#include "rabbet/arrow.hpp"
#include "rabbet/error.hpp"

namespace rabbet {
namespace {

struct ExportedArray {
  std::vector<const void*> buffers;
  Owner owner;
  ExportedChildren<ArrowArray> children;
};

// The interface allows -1 for "unknown", but not every consumer does.
std::size_t null_count(const Array& array) {
  if (array.type->layout == Layout::null) return array.length;
  const void* validity = validity_of(array);
  return validity ? array.length - count_bits(validity, array.offset, array.length) : 0;
}

/// `location` is where the consumer expects the buffers.
void write_array(Array array, ArrowArray* out, Location location) {
  if (location == Location::host) require_host(array);
  const bool uncounted = location == Location::device && validity_of(array) != nullptr;
  const std::int64_t nulls = uncounted ? -1 : static_cast<std::int64_t>(null_count(array));
  std::unique_ptr<ExportedArray> state(
      new ExportedArray{std::move(array.buffers), std::move(array.owner),
                        ExportedChildren<ArrowArray>(array.children.size())});
  for (std::size_t i = 0; i < array.children.size(); ++i) {
    write_array(std::move(array.children[i]), state->children[i], location);
  }
  out->length = static_cast<std::int64_t>(array.length);
  out->null_count = nulls;
  out->offset = static_cast<std::int64_t>(array.offset);
  out->n_buffers = std::ssize(state->buffers);
  state->buffers.reserve(1);  // The list itself may not be null, even when empty.
  out->buffers = state->buffers.data();
  state->children.attach(*out, array.type->id == TypeId::dictionary);
  out->release = release_state<ExportedArray>;
  out->private_data = state.release();
}

using NextArray = std::function<std::optional<Array>()>;

class ExportedStream {
 public:
  static void start(Field field, NextArray next, ArrowArrayStream* out) {
    out->private_data = new ExportedStream(std::move(field), std::move(next));
    out->get_schema = [](ArrowArrayStream* stream, ArrowSchema* schema) {
      return of(stream).guard([&] { export_field(of(stream).field_, schema); });
    };
    out->get_next = [](ArrowArrayStream* stream, ArrowArray* array) {
      return of(stream).guard([&] { of(stream).write_next(array); });
    };
    out->get_last_error = [](ArrowArrayStream* stream) { return of(stream).message_; };
    out->release = release_state<ExportedStream>;
  }

 private:
  ExportedStream(Field field, NextArray next) : field_(std::move(field)), next_(std::move(next)) {}

  static ExportedStream& of(ArrowArrayStream* stream) {
    return *static_cast<ExportedStream*>(stream->private_data);
  }

  static int code_of(const std::exception& error) {
    if (dynamic_cast<const MemoryError*>(&error)) return ENOMEM;
    if (dynamic_cast<const std::bad_alloc*>(&error)) return ENOMEM;
    if (dynamic_cast<const Cancelled*>(&error)) return ECANCELED;
    return dynamic_cast<const IoError*>(&error) ? EIO : EINVAL;
  }

  void write_next(ArrowArray* out) {
    *out = {};
    if (auto array = next_ ? next_() : std::nullopt) {
      const Location location = array->location;
      return write_array(std::move(*array), out, location);
    }
    next_ = nullptr;
  }

  /// No exception may cross the C interface. A failure is final, and frees the source.
  template <class Step>
  int guard(Step step) noexcept {
    if (code_ != 0) return code_;
    try {
      step();
      return 0;
    } catch (const std::exception& error) {
      failure_ = std::current_exception();
      message_ = error.what();
      code_ = code_of(error);
    } catch (...) {
      message_ = "the stream's source failed";
      code_ = EINVAL;
    }
    next_ = nullptr;
    return code_;
  }

  Field field_;
  NextArray next_;
  int code_ = 0;
  const char* message_ = nullptr;
  std::exception_ptr failure_;  ///< Owns `message_`.
};

}  // namespace

void export_stream(BatchStream batches, ArrowArrayStream* out) {
  export_stream_at(Location::host, std::move(batches), out);
}

void export_stream_at(Location location, BatchStream batches, ArrowArrayStream* out) {
  Field record = record_field(std::move(batches.schema));
  auto next = [location, type = record.type,
               source = std::move(batches.next)]() -> std::optional<Array> {
    auto batch = source();
    if (!batch) return std::nullopt;
    return Array{type, batch->rows, 0, {nullptr}, std::move(batch->columns), {}, location};
  };
  ExportedStream::start(std::move(record), std::move(next), out);
}

void export_table(Table table, ArrowArrayStream* out) {
  export_stream(BatchStream::of(std::move(table)), out);
}

void export_column(Column column, ArrowArrayStream* out) {
  auto next = [chunks = std::move(column.chunks), at = std::size_t{0}]() mutable {
    if (at < chunks.size()) require_host(chunks[at]);
    return at < chunks.size() ? std::optional(std::move(chunks[at++])) : std::nullopt;
  };
  ExportedStream::start({"", std::move(column.type)}, std::move(next), out);
}

void export_array(const Array& array, ArrowSchema* schema, ArrowArray* out) {
  require_host(array);
  export_located(array, schema, out);
}

void export_located(const Array& array, ArrowSchema* schema, ArrowArray* out) {
  ArrowHandle<ArrowSchema> described;
  export_field({"", array.type}, described.get());
  write_array(array, out, array.location);
  described.move_to(schema);
}

}  // namespace rabbet
