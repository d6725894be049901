#include "exec/join/backend.hpp"

#include <algorithm>
#include <optional>

#include "core/footprint.hpp"
#include "exec/auto_backend.hpp"
#include "exec/host_gathers.hpp"
#include "gpu/device.hpp"
#include "planner/backend.hpp"
#include "planner/planner.hpp"

namespace rabbet {
namespace {

/// An index ties a join to the CPU.
bool has_choice(const Input& left, const Input& right, const Hints& hints) {
  return left.index() == nullptr && right.index() == nullptr &&
         backend_is_open(hints, left.table().rows() + right.table().rows(),
                         Locations::of(left.table(), right.table()));
}

/// Keys cross to be joined, and any column of the result crosses again to be gathered.
planner::Traffic traffic_of(const PlannedJoin& join, const JoinShape& shape) {
  const JoinJob& job = join.job();
  planner::Traffic traffic{.threads = join.engine().machine().threads};
  for (const Side side : both_sides) {
    const SideStatistics& own = shape.sides[side];
    traffic.bytes_in += static_cast<double>(footprint(job.keys(side))) +
                        static_cast<double>(own.rows) * (own.key_row_bytes + own.output_row_bytes);
  }
  const double index_bytes = sizeof(RowId) * (is_existence(shape.kind) ? 1.0 : 2.0);
  traffic.bytes_out = planner::estimated_rows(shape) *
                      (job.spec.outputs.empty() ? index_bytes : output_row_bytes(job));
  return traffic;
}

std::optional<Candidate> gpu_rival(const PlannedJoin& join, const Hints& hints) {
  const std::optional<Machine> gpu = known_gpu();
  if (!gpu) return std::nullopt;
  JoinShape shape = join.shape();
  for (const Side side : both_sides) adapt_to_gpu(shape.sides[side], join.job().keys(side).schema);
  return planner::gpu_candidate(shape, hints, *gpu, traffic_of(join, shape));
}

}  // namespace

Hints with_auto_backend(const Input& left, const Input& right, const JoinJob& job,
                        const JoinOptions& options) {
  const Hints& hints = options.hints;
  if (!gpu::takes_host_data() || !has_choice(left, right, hints)) return hints;
  return weigh_backends(hints, options.resources, [&](const Engine& engine) {
    const PlannedJoin join(engine, job, hints);
    const auto rival = gpu_rival(join, hints);
    return rival && planner::gpu_wins(*rival, join.plan());
  });
}

Plan explain_job(const Input& left, const Input& right, const JoinJob& job,
                 const JoinOptions& options) {
  const auto plan_on = [&](const Hints& hints, std::optional<Candidate>* rival) {
    const Call call(hints, options.resources, Locations::of(left.table(), right.table()));
    PlannedJoin join(call.engine(), job, hints, {left.index(), right.index()});
    join.verify_candidates();
    if (rival != nullptr && has_choice(left, right, hints)) *rival = gpu_rival(join, hints);
    Plan plan = join.plan();
    note_host_gathers(plan, call.engine().ops, output_schema(job.spec));
    return plan;
  };
  std::optional<Candidate> best;
  Plan plan = plan_on(options.hints, &best);
  if (!best) return plan;
  if (const Hints hints = with_auto_backend(left, right, job, options);
      hints.backend == Backend::cuda) {
    Plan on_gpu = plan_on(hints, nullptr);
    const double transfers = std::max(best->predicted_seconds - on_gpu.predicted_seconds, 0.0);
    on_gpu.predicted_seconds += transfers;
    for (Candidate& candidate : on_gpu.candidates) candidate.predicted_seconds += transfers;
    planner::add_rival(on_gpu, plan);
    on_gpu.reason += " The GPU repays the copies to it and back.";
    return on_gpu;
  }
  planner::add_rival(plan, *best);
  if (!gpu::takes_host_data() && planner::gpu_wins(*best, plan))
    plan.reason += " The GPU may be quicker, but this build takes it only when a hint asks.";
  return plan;
}

}  // namespace rabbet
