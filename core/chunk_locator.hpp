#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "rabbet/table.hpp"

namespace rabbet {

/// Finds the chunk that holds a row, in constant time unless chunk sizes are very uneven.
class ChunkLocator {
 public:
  struct Place {
    std::size_t chunk, row;
  };

  explicit ChunkLocator(std::span<const Array> chunks) {
    starts_.reserve(chunks.size() + 1);
    starts_.push_back(0);
    for (const Array& chunk : chunks) starts_.push_back(starts_.back() + chunk.length);
    if (rows() == 0) return;
    shift_ = static_cast<int>(std::bit_width(rows() / (chunks.size() * cells_per_chunk)));
    cells_.resize(((rows() - 1) >> shift_) + 2);
    for (std::size_t cell = 0, chunk = 0; cell < cells_.size(); ++cell) {
      while (starts_[chunk + 1] <= std::min(cell << shift_, rows() - 1)) ++chunk;
      cells_[cell] = static_cast<std::uint32_t>(chunk);
    }
  }

  std::size_t rows() const { return starts_.back(); }
  std::size_t start(std::size_t chunk) const { return starts_[chunk]; }

  Place locate(std::size_t row) const {
    std::size_t chunk = cells_[row >> shift_];
    if (starts_[chunk + 1] <= row) [[unlikely]] {
      const std::size_t* base = starts_.data() + 1;
      const std::size_t last = cells_[(row >> shift_) + 1];
      chunk = static_cast<std::size_t>(std::upper_bound(base + chunk, base + last, row) - base);
    }
    return {chunk, row - starts_[chunk]};
  }

 private:
  static constexpr std::size_t cells_per_chunk = 32;

  std::vector<std::size_t> starts_;
  std::vector<std::uint32_t> cells_;  ///< The chunk of the first of every 2^`shift_` rows.
  int shift_ = 0;
};

}  // namespace rabbet
