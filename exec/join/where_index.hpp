#pragma once

#include <memory>
#include <vector>

#include "core/box_tree.hpp"
#include "exec/call.hpp"
#include "exec/join/spec.hpp"

namespace rabbet {

/// The build rows as points: each condition is an axis, on which a row lies at the rank of its
/// value. A probe row's conditions are then a box among the points of its key. On the host only.
class WhereIndex {
 public:
  /// About the most that making one takes.
  static std::size_t bytes_to_make(std::size_t rows, std::size_t conditions) {
    return rows * (56 + 12 * conditions);
  }

  /// Of the job's tables, only the build side's needs its rows. `table` is on that side.
  WhereIndex(const Engine& engine, const JoinJob& job, Side build,
             std::shared_ptr<const KeyTable> table);

  /// Calls `use(row, box)` in turn for each of these rows whose key has build rows.
  void for_each_box(const Batch& probe, std::size_t first, std::size_t count,
                    FunctionRef<void(std::size_t, const BoxTree::Box&)> use) const;
  /// What these rows match by their keys alone.
  std::unique_ptr<Matches> key_matches(const Batch& probe, std::size_t first,
                                       std::size_t count) const;

  BoxTree& tree() const { return *tree_; }
  RowId row_of(RowId point) const { return rows_[point]; }

 private:
  struct Axis {
    std::size_t probe_column;
    Comparison op;
    Buffer<RowId> ranked;  ///< The build rows that are not NULL, in order.
    std::unique_ptr<PairFilter> above, not_below;
  };

  Buffer<RowId> name_keys(const Matches& matches, std::size_t rows) const;
  Buffer<RowId> name_keys(const Table& keys) const;
  Axis make_axis(std::size_t probe_column, Comparison op, const Column& values) const;
  Buffer<RowId> place_points() const;
  Buffer<RowId> count_passing(const Axis& axis, const PairFilter& test, const Array& values) const;
  void bound_axis(std::size_t axis, const Array& values, std::span<BoxTree::Interval> boxes) const;

  Engine engine_;
  std::shared_ptr<const KeyTable> table_;
  std::vector<std::size_t> probe_keys_;
  std::vector<Axis> axes_;
  Buffer<RowId> rows_, keys_;  ///< Of each point.
  std::unique_ptr<BoxTree> tree_;
};

}  // namespace rabbet
