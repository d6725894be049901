#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/hash.hpp"
#include "kernels/portable.hpp"
#include "rabbet/buffer.hpp"

namespace rabbet {

/// A row from anywhere in the `i`th stretch of `rows`, where stretches have one row or more.
RABBET_HOST_DEVICE RowId spread_row(std::size_t i, double stretch, std::size_t rows) {
  const auto start = static_cast<std::size_t>(stretch * static_cast<double>(i));
  const auto end = static_cast<std::size_t>(stretch * static_cast<double>(i + 1));
  const std::size_t size = (end < rows ? end : rows) - start;
  return static_cast<RowId>(start + scale_hash<std::uint64_t>(mix(i + 1), size));
}

}  // namespace rabbet
