#pragma once

// The GPU as a choice for data on the host.

#include <optional>

#include "planner/statistics.hpp"
#include "rabbet/plan.hpp"

namespace rabbet::planner {

/// What a call on the GPU would send across the bus, and the host's threads that would stage it.
struct Traffic {
  double bytes_in = 0;
  double bytes_out = 0;
  std::size_t threads = 1;
};

double transfer_seconds(const Traffic& traffic);

/// The GPU's cheapest way to run the join, transfers included. Absent if the hints leave it none.
std::optional<Candidate> gpu_candidate(JoinShape shape, const Hints& hints, const Machine& gpu,
                                       const Traffic& traffic);

/// The same for a grouping, and so many aggregates of its groups.
std::optional<Candidate> gpu_grouping(const KeyStatistics& keys, std::size_t folds,
                                      const Hints& hints, const Machine& gpu,
                                      const Traffic& traffic);

/// Whether the GPU is predicted to beat the CPU's plan by more than its unfitted rates can tell.
bool gpu_wins(const Candidate& gpu, const Candidate& cpu);

/// Lists a candidate among those of a plan that is not to follow it.
void add_rival(Plan& plan, const Candidate& rival);

}  // namespace rabbet::planner
