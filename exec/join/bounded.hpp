#pragma once

// Joins of whole tables, by partitions. Only keys and row numbers are partitioned or spilled: the
// other columns are in memory anyway, and are gathered from where they are.

#include <cstdint>
#include <memory>

#include "exec/join/sinks.hpp"
#include "exec/join/streamed.hpp"

namespace rabbet {

class BoundedJoin {
 public:
  /// The job must outlive it. `chosen` is the planner's plan, if that asked for partitions.
  BoundedJoin(Call& call, const JoinJob& job, JoinOptions options, std::optional<Plan> chosen);

  const JoinJob& job() const { return job_; }

  /// For sinks.
  const Engine& engine() const { return engine_; }

  /// Refuses a result whose rows, at `row_bytes` each, cannot be held. `make_sink` is called anew
  /// if a first attempt is given up.
  void run(double row_bytes, FunctionRef<RowSink&()> make_sink);
  std::uint64_t count();
  /// Whether each left row has a partner.
  Array matched();

  Plan plan() const;

 private:
  StreamedJoin& start(JoinSpec spec);
  bool emit_rows(RowSink& sink, std::uint64_t most_rows);

  const JoinJob& job_;
  JoinOptions options_;
  std::optional<Plan> chosen_;
  Room room_;
  Engine engine_;
  std::unique_ptr<StreamedJoin> join_;
};

}  // namespace rabbet
