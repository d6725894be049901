#pragma once

// Reduction by group. Rows are lined up group by group, and each group is cut into pieces of one
// size, so that one huge group takes no longer than many small ones. No atomic is used, so any
// state will do, and a sum of floats is the same on every run.

#include <cstddef>
#include <cstdint>

#include "core/operators.hpp"
#include "gpu/reduce.cuh"
#include "gpu/rows.hpp"

namespace rabbet::gpu {

/// The most that one thread merges.
inline constexpr std::size_t piece_size = 32;

/// Consecutive stretches of positions, which may be empty.
struct Segments {
  Buffer<std::uint64_t> ends;
  std::size_t positions;
};

struct GroupOrder {
  Selection rows;  ///< At each position.
  Segments groups;
};

GroupOrder order_by_group(const Context& context, const Grouping& groups, std::size_t rows);

/// A position for each piece of each segment. An empty segment has one piece.
Segments cut_into_pieces(const Context& context, const Segments& segments);

template <class State, class Read>
struct MergePieces {
  Read read;
  RowsView rows;
  const std::uint64_t *ends, *piece_ends;
  std::size_t segments;
  State* out;

  // A segment's pieces are interleaved, so that neighbouring threads read neighbouring rows.
  RABBET_DEVICE void operator()(std::uint64_t piece) const {
    const std::size_t segment = first_above(piece_ends, 0, segments, piece);
    const std::uint64_t first_piece = segment == 0 ? 0 : piece_ends[segment - 1];
    const std::uint64_t begin = segment == 0 ? 0 : ends[segment - 1];
    State state = State::none();
    for (std::uint64_t at = begin + piece - first_piece; at < ends[segment];
         at += piece_ends[segment] - first_piece) {
      state.merge(read(rows[at]));
    }
    out[piece] = state;
  }
};

/// A state for each group, merged from `read(row)`. See `kernels/aggregates.hpp`.
template <class State, class Read>
Buffer<State> reduce_groups(const Context& context, const GroupOrder& order, Read read) {
  const Segments pieces = cut_into_pieces(context, order.groups);
  auto states = make<State>(context.working, pieces.positions);
  for_each(states.size(),
           MergePieces<State, Read>{read, RowsView(order.rows), order.groups.ends.data(),
                                    pieces.ends.data(), pieces.ends.size(), states.data()});
  if (states.size() == pieces.ends.size()) return states;
  return reduce_groups<State>(context, {Selection::run(0, states.size()), pieces},
                              Element<State>{states.data()});
}

}  // namespace rabbet::gpu
