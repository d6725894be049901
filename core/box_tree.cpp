#include "core/box_tree.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace rabbet {
namespace {

constexpr std::size_t leaf_points = 8;

bool meets(const BoxTree::Interval& interval, RowId least, RowId greatest) {
  const auto& [inside, gap] = interval;
  return greatest >= inside.low && least < inside.high && (least < gap.low || greatest >= gap.high);
}

}  // namespace

BoxTree::BoxTree(const Context& context, Buffer<RowId> coordinates, std::size_t axes)
    : coordinates_(std::move(coordinates)), axes_(axes), size_(coordinates_.size() / axes) {
  bounds_ = context.allocate<Bounds>(2 * root().size / leaf_points * axes_);
  fit_all(root());
}

bool BoxTree::search(const Box& box, FunctionRef<bool(RowId)> visit) const {
  return search(root(), box, visit);
}

void BoxTree::remove(const Box& box, FunctionRef<void(RowId)> visit) { remove(root(), box, visit); }

BoxTree::Node BoxTree::root() const { return {1, 0, std::max(std::bit_ceil(size_), leaf_points)}; }

BoxTree::Range BoxTree::points_of(const Node& node, Range among) const {
  const auto clamped = [&](std::size_t point) {
    return static_cast<RowId>(std::clamp<std::size_t>(point, among.low, among.high));
  };
  return {clamped(node.first), clamped(node.first + node.size)};
}

bool BoxTree::may_hold(const Node& node, const Box& box) const {
  if (node.first >= box.points.high || node.first + node.size <= box.points.low) return false;
  for (std::size_t axis = 0; axis < axes_; ++axis) {
    const Bounds& bounds = bounds_[node.index * axes_ + axis];
    if (!meets(box.axes[axis], bounds.least, bounds.greatest)) return false;
  }
  return true;
}

bool BoxTree::holds(RowId point, const Box& box) const {
  for (std::size_t axis = 0; axis < axes_; ++axis) {
    const RowId at = coordinates_[point * axes_ + axis];
    if (!meets(box.axes[axis], at, at)) return false;
  }
  return true;
}

void BoxTree::fit(const Node& node) {
  Bounds* const bounds = &bounds_[node.index * axes_];
  std::fill_n(bounds, axes_, Bounds{no_row, 0});
  const auto widen = [&](std::size_t axis, Bounds by) {
    bounds[axis] = {std::min(bounds[axis].least, by.least),
                    std::max(bounds[axis].greatest, by.greatest)};
  };
  if (node.size > leaf_points) {
    for (std::size_t i = 0; i < 2 * axes_; ++i)
      widen(i % axes_, bounds_[2 * node.index * axes_ + i]);
    return;
  }
  const Range points = points_of(node, {0, static_cast<RowId>(size_)});
  for (RowId point = points.low; point < points.high; ++point) {
    const RowId* const at = &coordinates_[point * axes_];
    if (std::count(at, at + axes_, no_row) > 0) continue;
    for (std::size_t axis = 0; axis < axes_; ++axis) widen(axis, {at[axis], at[axis]});
  }
}

void BoxTree::fit_all(const Node& node) {
  if (node.size > leaf_points) {
    fit_all(node.child(0));
    fit_all(node.child(1));
  }
  fit(node);
}

bool BoxTree::search(const Node& node, const Box& box, FunctionRef<bool(RowId)> visit) const {
  if (!may_hold(node, box)) return true;
  if (node.size > leaf_points)
    return search(node.child(0), box, visit) && search(node.child(1), box, visit);
  const Range points = points_of(node, box.points);
  for (RowId point = points.low; point < points.high; ++point) {
    if (holds(point, box) && !visit(point)) return false;
  }
  return true;
}

/// Returns whether it removed any.
bool BoxTree::remove(const Node& node, const Box& box, FunctionRef<void(RowId)> visit) {
  if (!may_hold(node, box)) return false;
  bool removed = false;
  if (node.size > leaf_points) {
    for (const std::size_t which : {0, 1}) removed |= remove(node.child(which), box, visit);
  } else {
    search(node, box, [&](RowId point) {
      visit(point);
      coordinates_[point * axes_] = no_row;
      return removed = true;
    });
  }
  if (removed) fit(node);
  return removed;
}

}  // namespace rabbet
