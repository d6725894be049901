#pragma once

#include <cstddef>

#include "rabbet/table.hpp"

namespace rabbet {

/// About the bytes that a compact copy of these rows takes. The time does not grow with the rows:
/// views are sampled.
std::size_t footprint(const Array& array);
std::size_t footprint(const Batch& batch);
std::size_t footprint(const Table& table);

}  // namespace rabbet
