#pragma once

// Visiting a list of rows ahead of their cache misses.

#include <cstddef>
#include <cstdint>

#include "core/chunk_locator.hpp"
#include "core/selection.hpp"
#include "cpu/missing_rows.hpp"
#include "cpu/prefetch.hpp"

namespace rabbet::cpu {

using Place = ChunkLocator::Place;

/// Whether prefetching repays its instructions: the source outgrows the nearest caches, and the
/// hardware cannot guess the rows.
inline bool prefetch_pays(const Selection& rows, std::size_t source_rows, std::size_t width) {
  if (source_rows * width <= near_bytes || rows.size <= 16) return false;
  if (!rows.ascending) return true;
  return std::size_t{rows.rows[rows.size - 1] - rows.rows[0]} * width > rows.size * 64;
}

/// The locator of a column with one chunk.
struct OnlyChunk {
  Place locate(std::size_t row) const { return {0, row}; }
};

/// Calls `visit(i, place)` for each of a list of rows, with row 0's place for `no_row`. With
/// `prefetch`, `address(place)` has been asked for well before.
template <class Locator, class Address, class Visit>
[[gnu::always_inline]] inline void walk(const Locator& locator, const Selection& rows,
                                        bool prefetch, Address address, Visit visit) {
  const RowId* ids = rows.rows.data();
  const std::size_t count = rows.size;
  if (!prefetch) {
    for (std::size_t i = 0; i < count; ++i) visit(i, locator.locate(readable(ids[i])));
    return;
  }
  Place ahead[ring_rows];
  for_each_prefetched(
      count,
      [&](std::size_t i) {
        return address(ahead[i % ring_rows] = locator.locate(readable(ids[i])));
      },
      [&](std::size_t i) { visit(i, ahead[i % ring_rows]); });
}

}  // namespace rabbet::cpu
