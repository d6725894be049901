#pragma once

#include <cstddef>
#include <optional>
#include <stop_token>

#include "core/allocate.hpp"
#include "core/monitor.hpp"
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
  Location home = Location::host;          ///< Where the caller gets its result.
  std::shared_ptr<Monitor> monitor = {};   ///< Null if nobody asked for progress.
  std::size_t most_batch_rows = max_rows;  ///< Lower where memory is short.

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
    if (monitor) monitor->poll();
  }

  // As in `Monitor`.
  void expect(std::uint64_t rows) const { monitor ? monitor->expect(rows) : void(); }
  void advance(std::uint64_t rows) const { monitor ? monitor->advance(rows) : void(); }
  void spilled(std::uint64_t bytes) const { monitor ? monitor->spilled(bytes) : void(); }
};

}  // namespace rabbet
