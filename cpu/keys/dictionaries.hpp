#pragma once

#include "core/dictionaries.hpp"
#include "core/layout.hpp"

namespace rabbet::cpu {

inline bool is_dictionary(const Column& column) {
  return column.type->layout == Layout::dictionary;
}

/// Whether this is a dictionary column whose values are fewer than its rows.
inline bool worth_interning(const Column& column) {
  return is_dictionary(column) && dictionaries_of(column).values.rows() < column.rows();
}

}  // namespace rabbet::cpu
