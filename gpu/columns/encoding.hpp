#pragma once

// Dictionary and run-end columns. Both are lists of rows of their values, which is how they are
// read, and what they are made from.

#include <cstdint>
#include <vector>

#include "core/context.hpp"
#include "core/dictionaries.hpp"
#include "core/selection.hpp"
#include "rabbet/table.hpp"

namespace rabbet::gpu {

inline bool is_coded(const Type& type) {
  return type.layout == Layout::dictionary || type.layout == Layout::run_end;
}

/// Whether the values, behind any encoding, are lists, structs or unions.
bool is_nested(const Type& type);

/// A dictionary column's codes, as plain integers.
Column codes_of(Column column);

/// As `dictionaries_of`. Throws `OverflowError` if a `RowId` cannot count through several.
ChunkDictionaries addressable_dictionaries(const Column& column);

struct EncodedChunk;

/// The outermost encoding of a column.
class Encoding {
 public:
  /// Copies the codes or the run ends to the device, and leaves the values where they lie. Throws
  /// `ValueError` for a code that its dictionary lacks, or run ends out of order.
  Encoding(const Context& context, const Column& column);

  /// The dictionaries, or the values of the runs that the column touches.
  const Column& values() const { return values_; }

  /// Each row's row in `values`; `no_row` for that and for a NULL code.
  Buffer<RowId> find(const Context& context, const Selection& rows) const;

 private:
  TypePtr type_;
  Column values_, indices_;
  Buffer<std::uint64_t> chunk_ends_;
  Buffer<EncodedChunk> chunks_;
};

// In each of these, `no_row` stays as it is or becomes NULL.

/// Replaces each row by that entry of `table`.
void translate(const Buffer<RowId>& rows, const RowId* table);

/// Replaces each row by its rank among those that occur. Returns those, ascending.
Selection renumber(const Context& context, const Buffer<RowId>& rows);

/// The rows as a device array of an integer type, or as codes that have no dictionary yet.
Array integer_array(const Context& context, const TypePtr& type, const Buffer<RowId>& rows);

struct RunEnds {
  Array ends;       ///< On the device.
  Selection lasts;  ///< The last row of each run.
};

/// The runs of equal neighbours. Throws `ChunkTooLarge` if the run-end type cannot reach their end.
RunEnds run_ends_of(const Context& context, const Type& type, const Buffer<RowId>& rows);

/// Both children lie in one place.
Array run_end_array(TypePtr type, std::size_t length, Array ends, Array values);

}  // namespace rabbet::gpu
