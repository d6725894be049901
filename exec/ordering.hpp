#pragma once

// An ordered dictionary compares in its own order, and any other column by its values.

#include "exec/call.hpp"

namespace rabbet {

bool has_own_order(const Type& type);

/// A column whose plain values are in the order that `column`'s have in `order`. NULL where
/// `order` has an order of its own, in which the value has no place.
Column in_order_of(const Engine& engine, const Column& column, const Column& order);

inline Column in_own_order(const Engine& engine, const Column& column) {
  return in_order_of(engine, column, column);
}

}  // namespace rabbet
