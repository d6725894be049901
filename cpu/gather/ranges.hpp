#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "core/context.hpp"

namespace rabbet::cpu {

/// Stands for the chunk of rows that are missing, and so NULL.
inline constexpr std::size_t no_chunk = ~std::size_t{0};

struct Range {
  std::size_t chunk, first, count;

  bool missing() const { return chunk == no_chunk; }
};

/// Rows of a column, as stretches of its chunks. Unlike a `Selection` it can address the items of a
/// list column, which may far outnumber what a `RowId` counts.
class Ranges {
 public:
  Ranges(const Context& context, std::size_t expected)
      : context_(context), ranges_(context.allocate<Range>(std::max<std::size_t>(expected, 1))) {}

  void add(std::size_t chunk, std::size_t first, std::size_t count) {
    if (count == 0) return;
    rows_ += count;
    if (size_ > 0) {
      Range& last = ranges_[size_ - 1];
      if (last.chunk == chunk && (chunk == no_chunk || last.first + last.count == first)) {
        last.count += count;
        return;
      }
    }
    if (size_ == ranges_.size()) [[unlikely]] {
      auto larger = context_.allocate<Range>(2 * size_);
      std::memcpy(larger.data(), ranges_.data(), size_ * sizeof(Range));
      ranges_ = std::move(larger);
    }
    ranges_[size_++] = {chunk, first, count};
  }

  void add_missing(std::size_t count) { add(no_chunk, 0, count); }

  std::size_t rows() const { return rows_; }
  std::size_t size() const { return size_; }
  const Range* begin() const { return ranges_.data(); }
  const Range* end() const { return ranges_.data() + size_; }

  /// Calls `visit(i, chunk, row)` for the i-th row, whose chunk may be `no_chunk`.
  template <class Visit>
  void for_each_row(Visit visit) const {
    std::size_t i = 0;
    for (const Range range : *this) {
      for (std::size_t k = 0; k < range.count; ++k) visit(i++, range.chunk, range.first + k);
    }
  }

 private:
  const Context& context_;
  Buffer<Range> ranges_;
  std::size_t size_ = 0, rows_ = 0;
};

}  // namespace rabbet::cpu
