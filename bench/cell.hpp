#pragma once

// Reads the columns of a generated workload, whose values all have one length.

#include <cstddef>
#include <string_view>

#include "rabbet/table.hpp"

namespace rabbet::bench {

/// The bytes of an integer or a string.
inline std::string_view cell(const Array& array, std::size_t row) {
  if (array.type->layout != Layout::fixed) return array.bytes(row);
  const std::size_t width = array.type->width;
  return {static_cast<const char*>(array.buffers[1]) + (array.offset + row) * width, width};
}

/// The bytes that one row takes, a string's offset included.
inline std::size_t row_bytes(const Array& array) {
  const bool has_text = array.type->layout == Layout::bytes && array.length > 0;
  return array.type->width + (has_text ? array.bytes(0).size() : 0);
}

}  // namespace rabbet::bench
