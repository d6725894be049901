#pragma once

// Whether a left row's IN is unknown depends on the whole right side, and not on its own partition.

#include "exec/join/meeting_rows.hpp"

namespace rabbet {

/// For `has_simple_unknowns`: notes what matters of the right side as it is read.
Doubts watch_for_doubts(const Room& room, const JoinSpec& spec, Sides<Feed>& feeds);

/// For any other join. Reads both sides and puts new feeds in their place. If any row is in doubt,
/// the left one has lost its order, and has a last column that says which. `numbers` is the left
/// feed's column of row numbers.
Doubts flag_doubts(const Room& room, const JoinSpec& spec, Sides<Feed>& feeds, std::size_t numbers);

}  // namespace rabbet
