#pragma once

#include <cstddef>
#include <optional>
#include <stop_token>

#include "core/allocate.hpp"
#include "rabbet/error.hpp"
#include "rabbet/options.hpp"

namespace rabbet {

/// What one call may use. Every operator takes it.
struct Context {
  BudgetPtr working;        ///< For everything but the result.
  BudgetPtr results;        ///< For the result. The same as `working` when that is streamed.
  std::size_t threads = 0;  ///< 0 means every core.
  std::optional<Simd> simd = {};
  std::stop_token stop = {};
  Location home = Location::host;  ///< Where the caller gets its result.

  template <class T>
  Buffer<T> allocate(std::size_t count) const {
    return rabbet::allocate<T>(working, count);
  }

  /// For a step whose result is not the call's.
  Context intermediate() const {
    Context inner = *this;
    inner.results = working;
    return inner;
  }

  void check_stop() const {
    if (stop.stop_requested()) throw Cancelled("the call was cancelled");
  }
};

}  // namespace rabbet
