#pragma once

#include <memory>

#include "core/context.hpp"
#include "core/operators.hpp"
#include "core/selection.hpp"
#include "rabbet/table.hpp"

namespace rabbet::cpu {

/// What a result's dictionaries hold, at any depth.
enum class Dictionaries {
  /// Every value. Results share one dictionary, unless the codes cannot count its values.
  whole,
  /// The values in use, so that a result is compact and points into nothing else. An ordered
  /// dictionary stays whole and shared, because its order could not be rebuilt from parts.
  used,
};

/// Does the work that is needed once per column, such as merging its chunks' dictionaries. It keeps
/// the column alive. A result points into the column's buffers (a dictionary's values, or those of
/// views) only where the column has an owner.
std::unique_ptr<ColumnGather> make_gather(const Context& context, Column column,
                                          Dictionaries dictionaries = Dictionaries::whole);

/// So many NULLs, charged to `context.results`.
Array null_array(const Context& context, const TypePtr& type, std::size_t rows);

}  // namespace rabbet::cpu
