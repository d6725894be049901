#include <memory>
#include <optional>
#include <string>
#include <system_error>

#include "core/arrow/handle.hpp"
#include "core/arrow/located.hpp"
#include "core/arrow/read_array.hpp"
#include "core/arrow/schema.hpp"
#include "rabbet/arrow.hpp"
#include "rabbet/error.hpp"

namespace rabbet {
namespace {

/// Reads a stream an array at a time, and releases it as soon as it ends or fails.
class StreamReader {
 public:
  explicit StreamReader(ArrowHandle<ArrowArrayStream> stream) : stream_(std::move(stream)) {
    if (!stream_.live() || !stream_->get_schema || !stream_->get_next) {
      throw ValueError("the Arrow stream is missing or released; a stream can be read only once");
    }
    ArrowSchema schema{};
    check(stream_->get_schema(stream_.get(), &schema));
    field_ = read_field(*ArrowHandle(&schema));
  }

  const Field& field() const { return field_; }

  /// Not live after the last array.
  ArrowHandle<ArrowArray> next() {
    if (!failure_.empty()) throw IoError(failure_);
    ArrowArray array{};
    if (stream_.live()) check(stream_->get_next(stream_.get(), &array));
    if (array.release == nullptr) stream_.reset();
    return ArrowHandle(&array);
  }

 private:
  void check(int code) {
    if (code == 0) return;
    const char* text = stream_->get_last_error ? stream_->get_last_error(stream_.get()) : nullptr;
    failure_ = "the input stream failed: ";
    failure_ += text && *text ? text : std::generic_category().message(code);
    stream_.reset();
    throw IoError(failure_);
  }

  ArrowHandle<ArrowArrayStream> stream_;
  Field field_;
  std::string failure_;  ///< Kept, so that a failed stream never looks complete.
};

Schema schema_of(const Type& record) {
  if (record.id == TypeId::structure) return {record.children};
  throw TypeError("expected a table, but got an array of " + to_string(record));
}

}  // namespace

BatchStream import_stream(ArrowArrayStream* stream) {
  return import_stream_at(Location::host, stream);
}

BatchStream import_stream_at(Location location, ArrowArrayStream* stream) {
  auto reader = std::make_shared<StreamReader>(ArrowHandle(stream));
  return {schema_of(*reader->field().type),
          [reader, location]() -> std::optional<Batch> {
            auto array = reader->next();
            if (!array.live()) return std::nullopt;
            return read_batch(*reader->field().type, std::move(array), location);
          },
          location};
}

Table import_table(ArrowArrayStream* stream) { return import_stream(stream).collect(); }

Table import_table(ArrowSchema* schema, ArrowArray* array) {
  return import_table_at(Location::host, schema, ArrowHandle(array));
}

Table import_table_at(Location location, ArrowSchema* schema, ArrowHandle<ArrowArray> array) {
  const Field record = read_field(*ArrowHandle(schema));
  Table table{schema_of(*record.type), {}};
  table.batches.push_back(read_batch(*record.type, std::move(array), location));
  return table;
}

Column import_column(ArrowArrayStream* stream) { return import_chunks_at(Location::host, stream); }

Column import_chunks_at(Location location, ArrowArrayStream* stream) {
  StreamReader reader{ArrowHandle(stream)};
  Column column(reader.field().type, {});
  while (true) {
    auto array = reader.next();
    if (!array.live()) return column;
    column.chunks.push_back(read_array(reader.field(), std::move(array), location));
  }
}

Column import_column(ArrowSchema* schema, ArrowArray* array) {
  return import_column_at(Location::host, schema, ArrowHandle(array));
}

Column import_column_at(Location location, ArrowSchema* schema, ArrowHandle<ArrowArray> array) {
  const Field field = read_field(*ArrowHandle(schema));
  return read_array(field, std::move(array), location);
}

}  // namespace rabbet
