#pragma once

// A condition on an ordered dictionary follows its order. Both sides get a column of ranks in that
// order, which the condition then compares in place of the values.

#include <optional>

#include "exec/join/spec.hpp"
#include "exec/spill/feed.hpp"

namespace rabbet {

/// Absent if the job has no such condition.
std::optional<JoinJob> with_ranked_conditions(const Engine& engine, const JoinJob& job);

/// The same for feeds that are not yet read. A stream's order is that of its first batches.
void rank_conditions(const Room& room, JoinSpec& spec, Sides<Feed>& feeds);

}  // namespace rabbet
