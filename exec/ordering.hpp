#pragma once

// An ordered dictionary compares in its own order, and any other column by its values.

#include <optional>

#include "exec/call.hpp"

namespace rabbet {

bool has_own_order(const Type& type);

/// A column whose plain values are in the order that `column`'s have in `order`. NULL where
/// `order` has an order of its own, in which the value has no place.
Column in_order_of(const Engine& engine, const Column& column, const Column& order);

/// The same, but throws `ValueError` for a value that has no place.
Column ranks_in(const Engine& engine, const Column& column, const Column& order);

/// The side whose order a comparison follows, if that is not the order of the values.
std::optional<Side> ordering_side(const Type& left, Comparison op, const Type& right);

/// Columns whose plain values compare as `op` compares these.
Sides<Column> in_common_order(const Engine& engine, Sides<Column> columns, Comparison op);

inline Column in_own_order(const Engine& engine, const Column& column) {
  return in_order_of(engine, column, column);
}

}  // namespace rabbet
