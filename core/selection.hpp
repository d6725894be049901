#pragma once

#include <cstddef>
#include <cstdint>

#include "rabbet/buffer.hpp"

namespace rabbet {

/// Rows of a table or a batch, in output order: a list, or a run of consecutive rows.
struct Selection {
  std::size_t size = 0;
  Buffer<RowId> rows = {};  ///< Empty for a run.
  RowId first = 0;          ///< Where a run starts.
  bool may_miss = false;    ///< `rows` may hold `no_row`.
  bool ascending = false;   ///< A promise that helps speed only.

  static Selection run(std::size_t first, std::size_t size) {
    return {.size = size, .first = static_cast<RowId>(first), .ascending = true};
  }
  static Selection list(const Buffer<RowId>& rows, bool may_miss = false) {
    return {.size = rows.size(), .rows = rows, .may_miss = may_miss};
  }
  static Selection sorted(const Buffer<RowId>& rows) {
    return {.size = rows.size(), .rows = rows, .ascending = true};
  }

  bool is_run() const { return rows.empty(); }

  /// For host memory only.
  RowId operator[](std::size_t i) const {
    return is_run() ? static_cast<RowId>(first + i) : rows[i];
  }

  Selection slice(std::size_t from, std::size_t count) const {
    if (is_run()) return run(first + from, count);
    return {count, rows.slice(from, count), 0, may_miss, ascending};
  }
};

/// One byte for each row or key: 1 or 0.
using Mask = Buffer<std::uint8_t>;

}  // namespace rabbet
