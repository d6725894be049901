#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "rabbet/options.hpp"
#include "rabbet/table.hpp"

namespace rabbet {

/// One way to run an operation, with its predicted cost.
struct Candidate {
  Backend backend = Backend::cpu;
  Strategy strategy = Strategy::hash;
  Side build = Side::right;
  bool distinct_prepass = false;
  double predicted_seconds = 0;
  std::size_t predicted_bytes = 0;  ///< Working memory.

  /// The hints that force this candidate.
  Hints hints() const;
};

/// One line of the operator tree.
struct Step {
  int depth = 0;  ///< The steps that follow with a greater depth feed this one.
  std::string label;
  std::string detail = {};
  std::optional<std::uint64_t> estimated_rows = {};
  std::optional<std::uint64_t> rows = {};
  std::optional<double> seconds = {};
  std::optional<std::size_t> bytes = {};
};

/// The chosen candidate, why it was chosen, and after a run what it took.
struct Plan : Candidate {
  std::string operation;  ///< Such as "semi join" or "distinct".
  std::string reason;
  std::vector<Candidate> candidates;  ///< All that the hints allow, cheapest first.
  std::vector<Step> steps;

  bool executed = false;
  std::uint64_t rows = 0;
  double seconds = 0;
  double planning_seconds = 0;  ///< Part of `seconds`.
  std::size_t peak_bytes = 0;   ///< Working memory.
  std::size_t spilled_bytes = 0;
};

/// Prints like EXPLAIN, or like EXPLAIN ANALYZE once executed.
std::string to_string(const Plan& plan);
std::ostream& operator<<(std::ostream& out, const Plan& plan);

/// A table, and the plan that made it.
class Result : public Table {
 public:
  Result(Table table, Plan plan) : Table(std::move(table)), plan_(std::move(plan)) {}

  const Plan& profile() const { return plan_; }

 private:
  Plan plan_;
};

}  // namespace rabbet
