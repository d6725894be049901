#include <string>
#include <utility>

#include "core/arrow/located.hpp"
#include "core/arrow/schema.hpp"
#include "core/location.hpp"
#include "exec/call.hpp"
#include "exec/device_arrow.hpp"
#include "gpu/device.hpp"
#include "rabbet/device.hpp"

namespace rabbet {
namespace {

/// A call that runs on the device, and leaves its result at `to`.
Call device_call(Location to, const Resources& resources) {
  return {Hints{}, resources, Locations{to, true}};
}

template <class Import>
auto import_with(Import import, ArrowSchema* schema, ArrowDeviceArray* source) {
  ArrowHandle described(schema);
  if (source == nullptr) throw ValueError("the Arrow device array is missing");
  ArrowHandle data(&source->array);
  const Location location = data.live() ? accept_device_array(*source) : Location::host;
  return import(location, described.get(), std::move(data));
}

Batch one_batch(const Table& table) {
  if (table.batches.size() == 1) return table.batches[0];
  check_addressable(table, "the table");
  const Resources resources;
  const Call call({}, resources, Locations::of(table));
  const Engine& engine = call.engine();
  Batch batch{table.rows()};
  for (std::size_t c = 0; c < table.schema.fields.size(); ++c) {
    batch.columns.push_back(engine.ops.gather(engine.context, table.column(c))
                                ->take(engine.context, Selection::run(0, batch.rows)));
  }
  return deliver(engine.context, std::move(batch));
}

}  // namespace

Location location_for(ArrowDeviceType type) {
  if (type == ARROW_DEVICE_CPU || type == ARROW_DEVICE_CUDA_HOST) return Location::host;
  if (type == ARROW_DEVICE_CUDA || type == ARROW_DEVICE_CUDA_MANAGED) return Location::device;
  throw TypeError("cannot read Arrow data on a device of type " + std::to_string(type) +
                  "; copy it to the host or to a CUDA device");
}

Location accept_device_array(const ArrowDeviceArray& source) {
  const Location location = location_for(source.device_type);
  if (source.device_type == ARROW_DEVICE_CUDA && source.device_id != device_id()) {
    throw ValueError("the data is on CUDA device " + std::to_string(source.device_id) +
                     ", but this process uses device " + std::to_string(device_id()));
  }
  if (source.device_type != ARROW_DEVICE_CPU && source.sync_event != nullptr) {
    the_device().follow_event(*static_cast<void**>(source.sync_event));
    // The data may be exported again, or read by the host, before any call has waited.
    the_device().finish();
  }
  return location;
}

ArrowDeviceArray blank_device_array(Location location) {
  if (location == Location::host) return {.device_id = -1, .device_type = ARROW_DEVICE_CPU};
  return {.device_id = device_id(), .device_type = ARROW_DEVICE_CUDA};
}

int device_id() { return the_device().id(); }

Location location_of(const Table& table) { return Locations::of(table).first; }

Table copy_to(Location to, Table table, const Resources& resources) {
  if (to == Location::host && !is_on_device(table)) return table;
  return deliver(device_call(to, resources).engine().context, std::move(table));
}

Array copy_to(Location to, Array array, const Resources& resources) {
  if (to == array.location) return array;
  return deliver(device_call(to, resources).engine().context, std::move(array));
}

Buffer<RowId> copy_to(Location to, const Buffer<RowId>& rows, const Resources& resources) {
  if (to == rows.location()) return rows;
  return deliver(device_call(to, resources).engine().context, rows);
}

Buffer<std::byte> dense_on_device(const Column& column, const Resources& resources) {
  if (column.type->layout != Layout::fixed && column.type->layout != Layout::bits) {
    throw TypeError("values of type " + to_string(*column.type) + " have no dense form");
  }
  if (column.rows() > max_rows) throw OverflowError("the column has too many rows; slice it");
  const Call call = device_call(Location::device, resources);
  const auto values = the_device().dense(call.engine().context, column);
  the_device().finish();
  return {values.data(), values.size(), the_device().lend(values.owner()), Location::device};
}

Buffer<std::int64_t> signed_on_device(const Buffer<RowId>& rows, const Resources& resources) {
  const Call call = device_call(Location::device, resources);
  const Context& context = call.engine().context;
  return deliver(context, the_device().signed_rows(
                              context, backend_rows(call.engine().ops, context, rows).rows));
}

Table import_table(ArrowSchema* schema, ArrowDeviceArray* array) {
  return import_with(import_table_at, schema, array);
}

Column import_column(ArrowSchema* schema, ArrowDeviceArray* array) {
  return import_with(import_column_at, schema, array);
}

void export_array(const Array& array, ArrowSchema* schema, ArrowDeviceArray* out) {
  *out = blank_device_array(array.location);
  export_located(array, schema, &out->array);
}

void export_table(const Table& table, ArrowSchema* schema, ArrowDeviceArray* out) {
  const Location location = location_of(table);
  Batch batch = one_batch(copy_to(location, table));
  export_array({record_field(table.schema).type,
                batch.rows,
                0,
                {nullptr},
                std::move(batch.columns),
                {},
                location},
               schema, out);
}

}  // namespace rabbet
