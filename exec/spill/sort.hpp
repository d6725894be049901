#pragma once

#include <cstddef>
#include <cstdint>

#include "exec/spill/room.hpp"

namespace rabbet {

/// Puts rows back in the order of an input that they came from.
struct Reordering {
  std::size_t column;       ///< Holds the input's row numbers, none of them NULL.
  std::uint64_t end;        ///< Above every number.
  std::size_t columns_out;  ///< So many leading columns are returned.
  std::size_t most_rows;    ///< In a batch.
};

/// Rows with one number keep their order. Frees the spool as it goes.
Generator<Batch> reordered(const Room& room, SpoolPtr spool, Reordering order);

}  // namespace rabbet
