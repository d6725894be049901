#pragma once

// Data on the GPU. An operation on it runs there, and leaves its result where its first input lies.
// Whatever needs a GPU throws a `ValueError` that says why, if there is none.

#include <cstddef>
#include <cstdint>
#include <utility>

#include "rabbet/arrow_device_abi.hpp"
#include "rabbet/buffer.hpp"
#include "rabbet/options.hpp"
#include "rabbet/table.hpp"

namespace rabbet {

/// The CUDA device that this process uses: the one that was current when it was first needed.
int device_id();

/// Views memory of that device. Without an owner, it must outlive every use.
template <Primitive T>
Array on_device(const T* values, std::size_t count, Owner owner = {}) {
  return {type_of<T>(), count, 0, {nullptr, values}, {}, std::move(owner), Location::device};
}

/// `device` if any of the table's arrays is there.
Location location_of(const Table& table);

/// Copies what is not at `to` already. A result on the device is complete.
Table copy_to(Location to, Table table, const Resources& resources = {});
Array copy_to(Location to, Array array, const Resources& resources = {});
Buffer<RowId> copy_to(Location to, const Buffer<RowId>& rows, const Resources& resources = {});
/// Copies each batch as it is read.
BatchStream copy_to(Location to, BatchStream batches, const Resources& resources = {});

// For array libraries, which have no bitmaps. Each gives new memory on the device.

/// The values of a fixed-width column, or its booleans as bytes. NULL becomes zero.
Buffer<std::byte> dense_on_device(const Column& column, const Resources& resources = {});
/// `no_row` becomes -1.
Buffer<std::int64_t> signed_on_device(const Buffer<RowId>& rows, const Resources& resources = {});

// Arrow's device interface, without a copy, under the rules in arrow.hpp. It takes data on the host
// too. An import orders all later work after the `sync_event`; an export needs none.

Table import_table(ArrowSchema* schema, ArrowDeviceArray* array);
Column import_column(ArrowSchema* schema, ArrowDeviceArray* array);

BatchStream import_stream(ArrowDeviceArrayStream* stream);
Table import_table(ArrowDeviceArrayStream* stream);
Column import_column(ArrowDeviceArrayStream* stream);

void export_array(const Array& array, ArrowSchema* schema, ArrowDeviceArray* out);
/// As one record batch, so a table of several is copied.
void export_table(const Table& table, ArrowSchema* schema, ArrowDeviceArray* out);

/// For the device if that is the stream's `location`, or if any of the table is there.
void export_stream(BatchStream batches, ArrowDeviceArrayStream* out,
                   const Resources& resources = {});
void export_table(Table table, ArrowDeviceArrayStream* out, const Resources& resources = {});

}  // namespace rabbet
