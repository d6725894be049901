#pragma once

#include <cstddef>
#include <numeric>
#include <vector>

namespace rabbet {

/// 0, 1, ..., `count` - 1.
inline std::vector<std::size_t> first_columns(std::size_t count) {
  std::vector<std::size_t> columns(count);
  std::iota(columns.begin(), columns.end(), 0);
  return columns;
}

}  // namespace rabbet
