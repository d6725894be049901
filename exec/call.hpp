#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>

#include "core/context.hpp"
#include "core/lease.hpp"
#include "core/operators.hpp"
#include "exec/device.hpp"
#include "planner/statistics.hpp"
#include "rabbet/options.hpp"
#include "rabbet/plan.hpp"

namespace rabbet {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// A backend, and what it may use.
struct Engine {
  const Operators& ops;
  Context context;

  /// For a step whose result is not the call's.
  Engine intermediate() const { return {ops, context.intermediate()}; }
  /// The batch size that suits an input of this many rows.
  std::size_t batch_rows(std::uint64_t rows) const {
    return std::min(ops.batch_rows(context, rows), context.most_batch_rows);
  }
  Machine machine() const;
};

/// One call of the public API, from its options to its executed plan.
class Call {
 public:
  /// Throws `ValueError` for a backend or instruction set that cannot be used. An input on the
  /// device selects the device's backend, and results go where the first input lies. A `streamed`
  /// call pauses whenever its reader does.
  Call(const Hints& hints, const Resources& resources, Locations inputs = {},
       bool streamed = false);

  const Engine& engine() const { return engine_; }
  const Resources& resources() const { return resources_; }
  Locations inputs() const { return inputs_; }

  /// The working memory that a call which spills can count on until it ends.
  std::size_t reserve_memory();
  /// For a call on the GPU: the host memory, besides what was `reserved`, that takes spilled rows
  /// before a disk does. Null on the CPU.
  BudgetPtr overflow_budget(std::size_t reserved) const;

  /// Returns `in_memory()`, or `spilling()` if that gives nothing or reaches a limit. The inputs
  /// have `rows` in all.
  template <class InMemory, class Spilling>
  auto run(std::uint64_t rows, InMemory in_memory, Spilling spilling) {
    const Context& context = engine_.context;
    context.expect(rows);
    try {
      if (std::optional value = in_memory()) return std::move(*value);
    } catch (const LimitReached&) {
      // What the attempt held has been freed.
    }
    if (context.monitor) context.monitor->restart();
    return spilling();
  }

  /// Adds the measured totals to the plan and its first step, and reports it. `result` has the
  /// columns that the call gathered.
  Plan finish(Plan plan, std::uint64_t rows, const Schema& result = {}) const;
  /// The same for a table with its plan, which it also delivers.
  Result finish(const Result& result) const;

 private:
  Stopwatch stopwatch_;
  const Resources& resources_;
  Locations inputs_;
  Engine engine_;
  Owner device_work_;           ///< Waits, when it goes, for whatever the call left running.
  std::optional<Lease> lease_;  ///< Of a shared budget.
};

/// Throws `OverflowError` if `RowId` cannot address the table, which messages call `role`.
void check_addressable(const Table& table, std::string_view role);

}  // namespace rabbet
