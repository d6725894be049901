#pragma once

// The C data interface for buffers that may be on the device, whose contents are then never read.

#include "core/arrow/handle.hpp"
#include "rabbet/table.hpp"

namespace rabbet {

Table import_table_at(Location location, ArrowSchema* schema, ArrowHandle<ArrowArray> array);
Column import_column_at(Location location, ArrowSchema* schema, ArrowHandle<ArrowArray> array);
BatchStream import_stream_at(Location location, ArrowArrayStream* stream);
Column import_chunks_at(Location location, ArrowArrayStream* stream);

void export_stream_at(Location location, BatchStream batches, ArrowArrayStream* out);
void export_located(const Array& array, ArrowSchema* schema, ArrowArray* out);

}  // namespace rabbet
