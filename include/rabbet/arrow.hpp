#pragma once

#include "rabbet/arrow_abi.hpp"
#include "rabbet/table.hpp"

namespace rabbet {

// Exchange through Arrow's C interface, without a copy. An import takes over its arguments and
// marks them released, even when it throws. An export keeps alive whatever it points to.
//
// An import checks structure, but no more than the first and last offsets of the data. It throws
// `ValueError` for a malformed structure or for types nested more than 64 deep, and `IoError` when
// a stream fails. Only a buffer that is not aligned for its values (to 8 bytes at most) is copied.

/// Reads a stream of record batches, one for each call of `next`.
BatchStream import_stream(ArrowArrayStream* stream);
/// Reads a stream of record batches to its end.
Table import_table(ArrowArrayStream* stream);
/// Reads one record batch (a struct array).
Table import_table(ArrowSchema* schema, ArrowArray* array);

/// Reads a stream of arrays of any type to its end.
Column import_column(ArrowArrayStream* stream);
Column import_column(ArrowSchema* schema, ArrowArray* array);

/// An exception from `next` ends the stream, and becomes its error message.
void export_stream(BatchStream batches, ArrowArrayStream* out);
void export_table(Table table, ArrowArrayStream* out);
void export_column(Column column, ArrowArrayStream* out);
void export_array(const Array& array, ArrowSchema* schema, ArrowArray* out);
void export_schema(const Schema& schema, ArrowSchema* out);

}  // namespace rabbet
