#pragma once

// Telling the values of dictionaries apart, with the hash table that joins use.

#include "core/context.hpp"
#include "rabbet/table.hpp"

namespace rabbet::gpu {

/// For each row, the first row with the same bytes, so that a payload comes back exactly as it went
/// in; `no_row` for NULL. The column is not nested.
Buffer<RowId> first_equal_rows(const Context& context, const Column& column);

/// As `Operators::dictionary_ranks`. They lie where `column` does.
Column dictionary_ranks(const Context& context, const Column& column, const Column& order);

}  // namespace rabbet::gpu
