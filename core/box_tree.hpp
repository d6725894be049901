#pragma once

#include <cstddef>
#include <span>

#include "core/context.hpp"
#include "core/function_ref.hpp"

namespace rabbet {

/// Finds the points that lie in a box, in host memory. It is a binary tree over the points in their
/// given order, and each node knows the bounds of its own.
///
/// If the points are sorted on one axis, and the box is open at one end of a second, a search takes
/// logarithmic time for each point that it finds. Further axes only prune.
class BoxTree {
 public:
  /// From `low` up to but not including `high`.
  struct Range {
    RowId low = 0, high = 0;
  };
  struct Interval {
    Range inside, gap = {};
  };
  struct Box {
    Range points;  ///< Those to search.
    std::span<const Interval> axes;
  };

  /// `coordinates` has `axes` of them for each point in turn. `no_row` lies in no box.
  BoxTree(const Context& context, Buffer<RowId> coordinates, std::size_t axes);

  /// Calls `visit` on the box's points until it returns false, and then returns false too. Threads
  /// may search at once.
  bool search(const Box& box, FunctionRef<bool(RowId)> visit) const;
  /// Calls `visit` on the box's points, which no later call finds.
  void remove(const Box& box, FunctionRef<void(RowId)> visit);

 private:
  struct Bounds {
    RowId least, greatest;
  };
  struct Node {
    std::size_t index, first, size;

    Node child(std::size_t which) const {
      return {2 * index + which, first + which * size / 2, size / 2};
    }
  };

  Node root() const;
  Range points_of(const Node& node, Range among) const;
  bool may_hold(const Node& node, const Box& box) const;
  bool holds(RowId point, const Box& box) const;
  void fit(const Node& node);
  void fit_all(const Node& node);
  bool search(const Node& node, const Box& box, FunctionRef<bool(RowId)> visit) const;
  bool remove(const Node& node, const Box& box, FunctionRef<void(RowId)> visit);

  Buffer<RowId> coordinates_;
  std::size_t axes_, size_;
  Buffer<Bounds> bounds_;  ///< For each node, on each axis.
};

}  // namespace rabbet
