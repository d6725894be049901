#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

#include "core/function_ref.hpp"
#include "core/operators.hpp"
#include "cpu/keys/columns.hpp"
#include "cpu/parallel.hpp"
#include "cpu/prefetch.hpp"

namespace rabbet::cpu {

/// Merges the states of each group's rows. `State` is one of those in `kernels/aggregates.hpp`.
template <class State>
class Reducer {
 public:
  /// Writes the states of `count` rows from `first`, at most `block_rows`. Threads call it at once.
  using Read = FunctionRef<void(std::size_t first, std::size_t count, State* out)>;

  static Buffer<State> run(const Context& context, const Grouping& groups, std::size_t rows,
                           Read read) {
    const Reducer reducer(context, groups, rows, read);
    const std::size_t workers = std::min(thread_count(context), ceil_div(rows, morsel_rows));
    if (groups.ids.empty()) {
      reducer.reduce_runs();
    } else if ((workers - 1) * reducer.states_.size() * sizeof(State) <= rows * sizeof(Word)) {
      reducer.reduce_privately(workers);
    } else {
      reducer.reduce_by_owner(workers);
    }
    return reducer.states_;
  }

 private:
  /// One morsel's rows, sorted by the part that owns their groups.
  struct Sorted {
    Buffer<State> states;
    Buffer<RowId> ids, starts;
  };

  Reducer(const Context& context, const Grouping& groups, std::size_t rows, Read read)
      : context_(context),
        groups_(groups),
        rows_(rows),
        read_(read),
        states_(context.allocate<State>(groups.first_rows.size)) {}

  /// Several chains of merges, so that none waits for the one before.
  static State fold(const State* states, std::size_t count) {
    State total = State::none();
    std::size_t i = 0;
    if (count >= 16) {
      State other[3] = {total, total, total};
      for (; i + 4 <= count; i += 4) {
        total.merge(states[i]);
        for (std::size_t c = 0; c < 3; ++c) other[c].merge(states[i + c + 1]);
      }
      for (const State& chain : other) total.merge(chain);
    }
    for (; i < count; ++i) total.merge(states[i]);
    return total;
  }

  void scatter(const State* __restrict from, const RowId* ids, std::size_t count,
               State* __restrict into) const {
    const auto merge = [=](std::size_t i) { into[ids[i]].merge(from[i]); };
    if (states_.size() * sizeof(State) > near_bytes) {
      return for_each_prefetched(
          count, [=](std::size_t i) { return into + ids[i]; }, merge);
    }
    for (std::size_t i = 0; i < count; ++i) merge(i);
  }

  /// A morsel owns the groups that start in it. Its rows before those are merged in afterwards.
  void reduce_runs() const {
    if (rows_ == 0) std::ranges::fill(states_, State::none());
    std::vector<State> leading(ceil_div(rows_, morsel_rows), State::none());
    parallel_ranges(context_, rows_, morsel_rows, [&](std::size_t start, std::size_t rows) {
      if (states_.size() < rows_) return reduce_runs(start, rows, &leading[start / morsel_rows]);
      for_each_block(start, rows, [&](std::size_t first, std::size_t count) {
        read_(first, count, &states_[first]);
      });
    });
    for (std::size_t m = 1; m < leading.size(); ++m)
      states_[groups_before(m * morsel_rows) - 1].merge(leading[m]);
  }

  void reduce_runs(std::size_t start, std::size_t rows, State* open) const {
    const Selection& starts = groups_.first_rows;
    std::size_t next = groups_before(start);
    State block[block_rows];
    for_each_block(start, rows, [&](std::size_t first, std::size_t count) {
      read_(first, count, block);
      const std::size_t begin = next;
      while (next < starts.size && starts[next] < first + count) ++next;
      open->merge(fold(block, next == begin ? count : starts[begin] - first));
      if (next == begin) return;
      start_runs(starts.slice(begin, next - begin), first, {block, count}, &states_[begin]);
      open = &states_[next - 1];
    });
  }

  /// Writes the states of the runs that start in a block, whose first row is `first`.
  static void start_runs(const Selection& starts, std::size_t first, std::span<const State> block,
                         State* __restrict out) {
    if (starts.size * 16 < block.size()) {
      for (std::size_t g = 0; g < starts.size; ++g) {
        const std::size_t end = g + 1 < starts.size ? starts[g + 1] - first : block.size();
        out[g] = fold(&block[starts[g] - first], end - (starts[g] - first));
      }
      return;
    }
    // The end of each short run would be a mispredicted branch.
    std::uint8_t is_start[block_rows] = {};
    for (std::size_t g = 1; g < starts.size; ++g) is_start[starts[g] - first] = 1;
    std::fill_n(out, starts.size, State::none());
    for (std::size_t i = starts[0] - first; i < block.size(); ++i)
      (out += is_start[i])->merge(block[i]);
  }

  std::size_t groups_before(std::size_t row) const {
    const Selection& starts = groups_.first_rows;
    if (starts.is_run()) return std::min(row, starts.size);
    return static_cast<std::size_t>(std::ranges::lower_bound(starts.rows, row) -
                                    starts.rows.begin());
  }

  /// For few groups: each worker takes a stretch of the rows, into states of its own.
  void reduce_privately(std::size_t workers) const {
    const std::size_t step = round_up(ceil_div(rows_, workers), block_rows);
    std::vector<Buffer<State>> own(ceil_div(rows_, step));
    parallel_ranges(context_, rows_, step, [&](std::size_t start, std::size_t rows) {
      const auto states = start == 0 ? states_ : context_.allocate<State>(states_.size());
      own[start / step] = states;
      std::ranges::fill(states, State::none());
      State block[block_rows];
      for_each_block(start, rows, [&](std::size_t first, std::size_t count) {
        context_.check_stop();
        read_(first, count, block);
        scatter(block, &groups_.ids[first], count, states.data());
      });
    });
    parallel_ranges(context_, states_.size(), morsel_rows,
                    [&](std::size_t first, std::size_t count) {
                      for (std::size_t w = 1; w < own.size(); ++w) {
                        for (std::size_t g = first; g < first + count; ++g)
                          states_[g].merge(own[w][g]);
                      }
                    });
  }

  /// For many groups: in each round, morsels are sorted by part, and then one thread takes each.
  void reduce_by_owner(std::size_t workers) const {
    parallel_ranges(context_, states_.size(), morsel_rows,
                    [&](std::size_t first, std::size_t count) {
                      std::fill_n(&states_[first], count, State::none());
                    });
    const std::size_t parts = std::bit_ceil(4 * workers);
    const std::size_t round_rows = 4 * workers * morsel_rows;
    for (std::size_t done = 0; done < rows_; done += round_rows) {
      const std::size_t rows = std::min(round_rows, rows_ - done);
      std::vector<Sorted> morsels(ceil_div(rows, morsel_rows));
      parallel_ranges(context_, rows, morsel_rows, [&](std::size_t first, std::size_t count) {
        morsels[first / morsel_rows] = sort_by_part(done + first, count, parts);
      });
      parallel_for(context_, parts, [&](std::size_t part) {
        for (const auto& [states, ids, starts] : morsels) {
          scatter(states.data() + starts[part], ids.data() + starts[part],
                  starts[part + 1] - starts[part], states_.data());
        }
      });
    }
  }

  // Neighbouring rows tend to start neighbouring groups, so parts take turns at short stretches of
  // the groups.
  Sorted sort_by_part(std::size_t start, std::size_t rows, std::size_t parts) const {
    const auto part_of = [parts](RowId id) { return id / 256 & (parts - 1); };
    const Sorted sorted{context_.allocate<State>(rows), context_.allocate<RowId>(rows),
                        context_.allocate<RowId>(parts + 1)};
    std::ranges::fill(sorted.starts, 0);
    RowId* cursors = sorted.starts.data() + 1;
    const RowId* ids = groups_.ids.data();
    for (std::size_t row = start; row < start + rows; ++row) ++cursors[part_of(ids[row])];
    std::exclusive_scan(cursors, cursors + parts, cursors, RowId{0});
    State block[block_rows];
    for_each_block(start, rows, [&](std::size_t first, std::size_t count) {
      read_(first, count, block);
      for (std::size_t i = 0; i < count; ++i) {
        const RowId id = ids[first + i];
        const RowId at = cursors[part_of(id)]++;
        sorted.states[at] = block[i];
        sorted.ids[at] = id;
      }
    });
    return sorted;
  }

  const Context& context_;
  const Grouping& groups_;
  std::size_t rows_;
  Read read_;
  Buffer<State> states_;
};

/// Writes `state_of(i)` for each value of the block, and the identity for each NULL.
template <class State, class F>
void write_states(const Values& values, State* __restrict out, F state_of) {
  const std::size_t size = values.size;
  for (std::size_t i = 0; i < size; ++i) out[i] = state_of(i);
  if (values.status == nullptr) return;
  // Listing the NULLs first takes no branch on the data.
  std::uint16_t nulls[block_rows];
  std::size_t count = 0;
  for (std::size_t i = 0; i < size; ++i) {
    nulls[count] = static_cast<std::uint16_t>(i);
    count += values.status[i];
  }
  for (std::size_t i = 0; i < count; ++i) out[nulls[i]] = State::none();
}

}  // namespace rabbet::cpu
