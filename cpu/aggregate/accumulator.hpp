#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "cpu/keys/reader.hpp"
#include "cpu/prefetch.hpp"
#include "rabbet/error.hpp"

namespace rabbet::cpu {

/// Most data fits states of one word. This is thrown once some does not, and all starts again.
/// Only the counts of damaged partials can overflow then.
struct NeedsWideStates : OverflowError {
  NeedsWideStates() : OverflowError("a count does not fit int64") {}
};

/// Where the states of a block's rows lie: row i's is number `ids[i]` of lane i % `lanes`. Separate
/// lanes keep neighbours of one group from waiting for each other; they may also be the same.
struct Targets {
  static constexpr std::size_t lanes = 4;

  std::byte* first[lanes];
  std::size_t stride;
  const RowId* ids;
  bool distant;           ///< Beyond the nearest cache. There is then only one lane.
  bool followed = false;  ///< The next block's ids come after these, `lookahead` of them at least.

  static Targets of(std::byte* states, std::size_t stride, const RowId* ids, bool distant = false) {
    return {{states, states, states, states}, stride, ids, distant};
  }
};

/// Keeps one of the states of `kernels/aggregates.hpp` for each group. Rows come to a state in
/// ascending order, and `first` numbers a block's first. Threads may use one at once.
class Accumulator {
 public:
  virtual ~Accumulator() = default;

  virtual std::span<const std::byte> identity() const = 0;
  virtual void scatter(const Values&, RowId first, const Targets&) const = 0;
  /// Adds the rows of a block from `begin` to `end` to one state.
  virtual void add_run(const Values&, RowId first, std::size_t begin, std::size_t end,
                       std::byte* state) const = 0;
  virtual void merge(const std::byte* states, std::size_t stride, std::size_t count,
                     const Targets&) const = 0;
};

using AccumulatorPtr = std::unique_ptr<const Accumulator>;

/// Calls `use(state, i)` for each row. Meanwhile it asks for a block of words at `upcoming`.
template <class State, class F>
RABBET_HOST_DEVICE void for_each_target(const Targets& targets, std::size_t count,
                                        const void* upcoming, F use) {
  const Targets to = targets;
  const auto at = [&](std::size_t lane, std::size_t i) {
    return reinterpret_cast<State*>(to.first[lane] + to.ids[i] * to.stride);
  };
  if (to.distant && !to.followed) {
    return for_each_prefetched(
        count, [&](std::size_t i) { return at(0, i); }, [&](std::size_t i) { use(*at(0, i), i); });
  }
  std::size_t i = 0;
  for (; to.distant && i + 8 <= count; i += 8) {
    __builtin_prefetch(static_cast<const Word*>(upcoming) + i);
    __builtin_prefetch(to.ids + block_rows + i);
#pragma GCC unroll 8
    for (std::size_t j = i; j < i + 8; ++j) {
      __builtin_prefetch(at(0, j + lookahead));
      use(*at(0, j), j);
    }
  }
  for (; i + 8 <= count; i += 8) {
    __builtin_prefetch(static_cast<const Word*>(upcoming) + i);
#pragma GCC unroll 8
    for (std::size_t j = 0; j < 8; ++j) use(*at(j % Targets::lanes, i + j), i + j);
  }
  for (; i < count; ++i) use(*at(0, i), i);
}

template <class State>
class AccumulatorOf : public Accumulator {
 public:
  std::span<const std::byte> identity() const final { return std::as_bytes(std::span(&none_, 1)); }

  void merge(const std::byte* states, std::size_t stride, std::size_t count,
             const Targets& targets) const final {
    for_each_target<State>(targets, count, states, [=](State& state, std::size_t i) {
      state.merge(*reinterpret_cast<const State*>(states + i * stride));
    });
  }

 private:
  static_assert(alignof(State) == sizeof(Word), "states lie side by side in records");

  State none_ = State::none();
};

/// For states that are too costly to gain from loops of their own. `state_of(values, i, row)` makes
/// that of one value, which is not NULL.
template <class State, class StateOf>
class PlainAccumulator : public AccumulatorOf<State> {
 public:
  explicit PlainAccumulator(StateOf state_of) : state_of_(state_of) {}

  void scatter(const Values& values, RowId first, const Targets& targets) const override {
    State states[block_rows];
    for (std::size_t i = 0, size = values.size; i < size; ++i) states[i] = at(values, first, i);
    this->merge(reinterpret_cast<const std::byte*>(states), sizeof(State), values.size, targets);
  }

  void add_run(const Values& values, RowId first, std::size_t begin, std::size_t end,
               std::byte* state) const override {
    State total = *reinterpret_cast<State*>(state);
    for (std::size_t i = begin; i < end; ++i) total.merge(at(values, first, i));
    *reinterpret_cast<State*>(state) = total;
  }

 private:
  State at(const Values& values, RowId first, std::size_t i) const {
    return values.status_at(i) == exact ? state_of_(values, i, static_cast<RowId>(first + i))
                                        : State::none();
  }

  StateOf state_of_;
};

template <class State, class StateOf>
AccumulatorPtr accumulate(StateOf state_of) {
  return std::make_unique<PlainAccumulator<State, StateOf>>(state_of);
}

}  // namespace rabbet::cpu
