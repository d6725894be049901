#pragma once

// Semi, anti, not_in and mark joins: all ask which left rows have a partner.

#include <memory>

#include "exec/join/conditions.hpp"
#include "exec/join/planned.hpp"
#include "exec/join/sinks.hpp"

namespace rabbet {

/// What a table on this side must hold.
TableContent existence_content(const JoinSpec& spec, Side build);

/// Answers for batches of the left side, from a table on the whole right side.
class RightLookup {
 public:
  /// Of the job's tables, only the right one needs its rows.
  RightLookup(const Engine& engine, const JoinJob& job, std::shared_ptr<const KeyTable> table);

  /// Sets `out` to whether each row has a partner. Threads may test different batches at once.
  void test(const Batch& left, const Mask& out) const;

 private:
  const Engine& engine_;
  const JoinSpec& spec_;
  std::shared_ptr<const KeyTable> table_;
  Conditions conditions_;
};

/// Marks a table on the whole left side, from batches of the right side.
class LeftMarker {
 public:
  /// Of the job's tables, only the left one needs its rows. Unless the marks are `counted`, it does
  /// not notice when every key has one.
  LeftMarker(const Engine& engine, const JoinJob& job, std::shared_ptr<const KeyTable> table,
             bool counted = true);

  /// Threads may add different batches at once. Does nothing once every key is marked.
  void add(const Batch& right);
  /// Whether further batches could change nothing.
  bool complete() const;
  /// Whether each left row has a partner.
  Mask finish() const;

 private:
  const Engine& engine_;
  const JoinSpec& spec_;
  std::shared_ptr<const KeyTable> table_;
  Conditions conditions_;
  Mask marks_;  ///< Of keys; with conditions, of rows.
  bool counted_;
  std::atomic<std::size_t> marked_ = 0;  ///< Keys.
};

/// What the join kind makes of one left batch; maybe no row. `unknown` may be empty. Spoils
/// `matched`.
Piece existence_piece(const Engine& engine, JoinKind kind, const Batch& left, std::size_t first_row,
                      const Mask& matched, const Mask& unknown);

/// Whether each left row has a partner.
Mask matched_rows(PlannedJoin& join);

/// `unknown` is what `unknown_rows` gave.
void run_existence_join(PlannedJoin& join, const Mask& unknown, RowSink& sink);

}  // namespace rabbet
