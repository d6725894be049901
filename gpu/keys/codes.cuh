#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "gpu/launch.cuh"
#include "rabbet/buffer.hpp"

namespace rabbet::gpu {

/// Keys as 64-bit codes, one at each position. A plain integer column is its own codes.
struct CodesView {
  std::size_t size = 0;
  const void* values = nullptr;
  bool narrow = false;  ///< The values are signed, of 32 bits.
  /// Not zero where a row can match nothing, whatever its code. Null if there is no such row.
  const std::uint8_t* rejected = nullptr;
  const RowId* rows = nullptr;  ///< Null if each position is its row.

  RABBET_DEVICE std::uint64_t code(std::size_t at) const {
    if (!narrow) return stream_in(static_cast<const std::uint64_t*>(values) + at);
    const std::uint32_t bits = stream_in(static_cast<const std::uint32_t*>(values) + at);
    return static_cast<std::uint64_t>(std::int64_t{static_cast<std::int32_t>(bits)});
  }

  /// Takes any position.
  RABBET_DEVICE bool usable(std::size_t at) const {
    return at < size && (rejected == nullptr || rejected[at] == 0);
  }

  RABBET_DEVICE RowId row(std::size_t at) const {
    return rows == nullptr ? static_cast<RowId>(at) : rows[at];
  }
};

struct Codes {
  CodesView view;
  std::vector<Owner> owners;
};

}  // namespace rabbet::gpu
