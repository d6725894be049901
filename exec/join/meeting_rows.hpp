#pragma once

// The result of one meeting, a few batches at a time.

#include <cstddef>
#include <functional>

#include "exec/join/census.hpp"
#include "exec/join/meetings.hpp"

namespace rabbet {

/// Gives `unknown_rows` for a batch of the left side, once the right side has been read. Threads
/// may call it at once. Empty for a join with two truth values.
using Doubts = std::function<Mask(const Batch& left)>;

/// Whether its rows come in left order. If not, no batch mixes unmatched right rows with others.
bool keeps_left_order(const Room& room, const Meeting& meeting);

/// The meeting and the doubts must outlive the generator.
Generator<Batch> meeting_rows(const Room& room, const Meeting& meeting, const Doubts& doubts,
                              std::size_t most_rows);

/// For a join that makes pairs.
Headcount count_meeting(const Room& room, const Meeting& meeting, Counting counting);

}  // namespace rabbet
