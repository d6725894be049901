#pragma once

#include "core/context.hpp"
#include "core/selection.hpp"
#include "cpu/keys/columns.hpp"

namespace rabbet::cpu {

struct SortedRows {
  Buffer<RowId> rows;  ///< By key, each column ascending with NULL last; then by row.
  Selection starts;    ///< Where each key's rows begin among them.
};

SortedRows sort_keys(const Context& context, const KeyColumns& keys);

}  // namespace rabbet::cpu
