#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "rabbet/join.hpp"
#include "rabbet/options.hpp"
#include "rabbet/plan.hpp"

namespace rabbet {

struct SweepOptions {
  std::size_t repeats = 3;  ///< Turns of each candidate. One under 20 ms runs twice in a turn.
  /// The backends to try, in place of the `backend` hint. Empty means the one that `join` takes.
  std::vector<Backend> backends = {};
};

/// The quickest run of one candidate.
struct Trial : Plan {
  bool chosen = false;  ///< Whether this is what `join` would have run.
};

/// Runs `join` with every candidate that the hints allow, and returns them quickest first. The
/// candidates take turns, so that a slow spell of the machine falls on all alike. An untimed run of
/// each comes first, and throws `Error` unless all pair the same rows.
std::vector<Trial> sweep(const Input& left, const Input& right, const JoinOptions& options,
                         const SweepOptions& sweep_options = {});

/// A table of predicted and measured time and memory, with the planner's pick marked.
std::string to_string(std::span<const Trial> trials);

}  // namespace rabbet
