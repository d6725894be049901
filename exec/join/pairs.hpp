#pragma once

// Inner, left, right and full joins.

#include <cstdint>
#include <memory>

#include "exec/join/conditions.hpp"
#include "exec/join/planned.hpp"
#include "exec/join/sinks.hpp"

namespace rabbet {

/// Calls `use(part, pairs)` from several threads, for bounded parts of one batch's pairs. So one
/// hot key still keeps every core busy.
void for_each_part(const Engine& engine, const Matches& matches,
                   FunctionRef<void(std::uint64_t, RowPairs)> use);

/// Joins batches of the probe side with a table on the whole build side.
class PairJoin {
 public:
  /// A probed batch, whose pairs can be taken in parts and at leisure.
  struct Probed {
    const Batch* batch = nullptr;
    std::size_t first_row = 0;
    std::unique_ptr<Matches> matches;
    Mask matched;         ///< Empty unless unmatched rows have a piece of their own.
    bool marked = false;  ///< Both sides' matched rows are known already, by their keys.
  };

  /// Of the job's tables, only the build side's needs its rows.
  PairJoin(const Engine& engine, const JoinJob& job, Side build,
           std::shared_ptr<const KeyTable> table);

  /// Whether the pieces come out in left order. Otherwise unmatched right rows have their own.
  bool keeps_left_order() const;

  // Threads may work on different batches, and on different parts of one, at once. A piece may be
  // empty.

  /// Matches that are not `narrowed` by the conditions are quicker to sample, and slower to test.
  Probed start(const Batch& batch, std::size_t first_row, bool narrowed = true) const;
  /// What the join makes of some of a batch's matches.
  Piece pairs(const Probed& probed, std::uint64_t part, RowPairs candidates) const;
  /// The batch's unmatched rows that are still due, once all its matches have been through `pairs`.
  Piece unmatched(const Probed& probed) const;
  /// All three.
  void probe(const Batch& batch, std::size_t first_row, RowSink& sink) const;

  /// The unmatched build rows, if the join keeps them, once every batch has been probed.
  Selection leftovers() const;

 private:
  const Engine& engine_;
  const JoinSpec& spec_;
  Side build_, probe_;
  std::shared_ptr<const KeyTable> table_;
  Conditions conditions_;
  bool unmatched_in_place_;  ///< Unmatched probe rows come among the pairs, with `no_row`.
  Mask matched_build_;       ///< Empty unless unmatched build rows are kept.
  Mask matched_keys_;        ///< Adds to that. Empty too unless keys have many rows.
};

/// Refuses a result whose rows, at `row_bytes` each, cannot be held.
void run_pair_join(PlannedJoin& join, double row_bytes, RowSink& sink);

std::uint64_t count_pair_join(PlannedJoin& join);

}  // namespace rabbet
