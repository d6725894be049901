#pragma once

#include <memory>
#include <optional>

#include "exec/call.hpp"
#include "exec/join/index_path.hpp"
#include "exec/join/spec.hpp"
#include "exec/profiled_keys.hpp"

namespace rabbet {

/// A join with its plan. It makes the table that the plan calls for, and records what that took.
class PlannedJoin {
 public:
  /// Profiles the inputs as far as the choice needs. An index must hold that side's very rows.
  PlannedJoin(const Engine& engine, JoinJob job, const Hints& hints,
              Sides<const IndexState*> indexes = {});

  /// Plans again with every candidate checked, so that each one listed can be forced.
  void verify_candidates();

  /// Runs any prepass, which replaces the job's right table, and builds the table.
  std::shared_ptr<KeyTable> build(TableContent content);

  /// For after `build`: these rows give the same result as the job's right table.
  void replace_right(Table rows, Step step) {
    job_.tables.right = std::move(rows);
    plan_.steps.push_back(std::move(step));
  }

  /// Records the time since the table was built as the probe's.
  Plan finish();

  const Engine& engine() const { return engine_; }
  const JoinJob& job() const { return job_; }
  /// What the planner is told. Only until the table is built.
  JoinShape shape() const;
  const Plan& plan() const { return plan_; }
  Side build_side() const { return plan_.build; }
  Side probe_side() const { return other(plan_.build); }

 private:
  void sample();
  bool verify(const Candidate& candidate);
  /// Returns what the choice rested on.
  JoinShape choose();
  void describe(const JoinShape& shape);
  Step& step(Side side);
  void run_prepass();
  bool wants_bloom_filter(const KeyTable& table) const;

  const Engine& engine_;
  JoinJob job_;
  const Hints& hints_;
  Sides<std::optional<ProfiledKeys>> keys_;
  Sides<std::optional<IndexPath>> paths_;
  std::optional<JoinSpec> plain_spec_;  ///< Set while the job has that of an index path.
  std::optional<Overlap> overlap_;
  std::optional<Check> checked_;
  bool sampled_ = false;
  Plan plan_;
  Stopwatch since_build_;
};

/// The average size of a row of the result.
double output_row_bytes(const JoinJob& job);

}  // namespace rabbet
