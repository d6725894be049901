#pragma once

// Whether any part of some data is on the device.

#include <algorithm>

#include "rabbet/table.hpp"

namespace rabbet {

inline bool is_on_device(const Array& array) { return array.location == Location::device; }

inline bool is_on_device(const Column& column) {
  return std::ranges::any_of(column.chunks, [](const Array& chunk) { return is_on_device(chunk); });
}

inline bool is_on_device(const Batch& batch) {
  return std::ranges::any_of(batch.columns, [](const Array& array) { return is_on_device(array); });
}

inline bool is_on_device(const Table& table) {
  return std::ranges::any_of(table.batches, [](const Batch& batch) { return is_on_device(batch); });
}

}  // namespace rabbet
