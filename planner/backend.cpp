#include "planner/backend.hpp"

#include <algorithm>

#include "core/function_ref.hpp"
#include "planner/gpu_cost.hpp"
#include "planner/planner.hpp"
#include "rabbet/error.hpp"

namespace rabbet::planner {
namespace {

// Bytes a second, on the host of an H100: the bus from pinned memory, and one thread's copy through
// a pinned buffer.
constexpr double bus_rate = 52e9;
constexpr double staging_rate = 7e9;
/// Starting the copies of two inputs and a result, and waiting for them.
constexpr double latency = 60e-6;
constexpr double margin = 1.1;

/// The plan's best candidate, with `more_seconds`. Absent if the hints leave no plan.
std::optional<Candidate> cheapest(FunctionRef<Plan()> plan, double more_seconds) {
  try {
    Candidate best = plan().candidates.front();
    best.predicted_seconds += more_seconds;
    return best;
  } catch (const ValueError&) {
    return std::nullopt;
  }
}

}  // namespace

// Staging overlaps the bus, so the slower of the two sets the pace. Kernels do not overlap either.
double transfer_seconds(const Traffic& traffic) {
  const double rate = std::min(bus_rate, staging_rate * static_cast<double>(traffic.threads));
  return latency + (traffic.bytes_in + traffic.bytes_out) / rate;
}

std::optional<Candidate> gpu_candidate(JoinShape shape, const Hints& hints, const Machine& gpu,
                                       const Traffic& traffic) {
  for (const Side side : both_sides) shape.sides[side].index.reset();  // It lies on the host.
  return cheapest([&] { return plan_join(shape, hints, gpu); }, transfer_seconds(traffic));
}

std::optional<Candidate> gpu_grouping(const KeyStatistics& keys, std::size_t folds,
                                      const Hints& hints, const Machine& gpu,
                                      const Traffic& traffic) {
  return cheapest([&] { return plan_grouping("grouping", keys, folds > 0, hints, gpu); },
                  GpuCostModel(gpu).fold(keys, folds).seconds() + transfer_seconds(traffic));
}

bool gpu_wins(const Candidate& gpu, const Candidate& cpu) {
  return gpu.predicted_seconds * margin < cpu.predicted_seconds;
}

void add_rival(Plan& plan, const Candidate& rival) {
  plan.candidates.insert(std::ranges::upper_bound(plan.candidates, rival.predicted_seconds, {},
                                                  &Candidate::predicted_seconds),
                         rival);
}

}  // namespace rabbet::planner
