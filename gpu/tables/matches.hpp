#pragma once

#include <cstdint>
#include <memory>

#include "core/operators.hpp"
#include "kernels/portable.hpp"

namespace rabbet::gpu {

/// Each probe row has just its one pair.
std::unique_ptr<Matches> single_matches(RowPairs pairs);

/// Each probe row pairs with a stretch of build rows, which is never empty.
struct Stretches {
  Selection probe;
  Buffer<RowId> starts;           ///< In `rows`. `no_row` stands for one missing partner.
  Buffer<std::uint64_t> lengths;  ///< Used up.
  Buffer<RowId> rows;             ///< If empty, each position is its row.
  bool may_miss = false;
};

std::unique_ptr<Matches> stretch_matches(const Context& context, Stretches stretches);

/// The greatest count, and the least row that has it.
struct Heaviest {
  RowId row = no_row;
  RowId count = 0;

  RABBET_HOST_DEVICE void add(Heaviest other) {
    if (other.count > count || (other.count == count && other.row < row)) *this = other;
  }
};

}  // namespace rabbet::gpu
