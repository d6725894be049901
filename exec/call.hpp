#pragma once

#include <chrono>
#include <cstdint>

#include "core/context.hpp"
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
  Machine machine() const;
};

/// One call of the public API, from its options to its executed plan.
class Call {
 public:
  /// Throws `ValueError` for a backend or instruction set that cannot be used. An input on the
  /// device selects the device's backend, and results go where the first input lies.
  Call(const Hints& hints, const Resources& resources, Locations inputs = {});

  const Engine& engine() const { return engine_; }

  /// Adds the measured totals to the plan and its first step, and reports it.
  Plan finish(Plan plan, std::uint64_t rows) const;
  /// The same for a table with its plan, which it also delivers.
  Result finish(const Result& result) const;

 private:
  Stopwatch stopwatch_;
  const Resources& resources_;
  Engine engine_;
  Owner device_work_;  ///< Waits, when it goes, for whatever the call left running.
};

/// Throws `OverflowError` if `RowId` cannot address the table, which messages call `role`.
void check_addressable(const Table& table, std::string_view role);

}  // namespace rabbet
