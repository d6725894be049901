#pragma once

#include <memory>

#include "core/operators.hpp"

namespace rabbet::cpu {

/// At most one pair for each probe row.
std::unique_ptr<Matches> single_matches(RowPairs pairs);

/// Each listed probe row pairs with a stretch of one array of build rows.
struct Stretches {
  Selection probe;
  Buffer<RowId> starts;        ///< For each of `probe`; `no_row` gives one pair with `no_row`.
  Buffer<std::uint64_t> ends;  ///< For each of `probe`: its pairs and all those before.
  Buffer<RowId> rows;          ///< Empty if each build row is its own position.
};

std::unique_ptr<Matches> stretch_matches(Stretches stretches);

/// A stretch of build rows that stands in for one pair of a list.
struct Splice {
  RowId at;             ///< The pair; these ascend.
  RowId start;          ///< Among the build rows.
  std::uint64_t extra;  ///< The pairs that this and all earlier splices add to the list.
};

/// Where few probe rows have several pairs, the others are copied in runs. `rows` is as in
/// `Stretches`.
std::unique_ptr<Matches> spliced_matches(RowPairs singles, Buffer<Splice> splices,
                                         Buffer<RowId> rows);

}  // namespace rabbet::cpu
