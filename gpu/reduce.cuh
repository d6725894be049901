#pragma once

#include <cstddef>
#include <cstdint>

#include "gpu/launch.cuh"
#include "gpu/memory.hpp"

namespace rabbet::gpu {

template <class T, class Value>
struct ReduceTiles {
  static constexpr unsigned items = 8;
  struct Shared {};
  struct Local {};

  Value value;
  std::size_t count;
  T* totals;  ///< One for each tile.

  RABBET_DEVICE void operator()(Block<ReduceTiles>& block) const {
    const auto own_total = [&](unsigned thread) {
      T total{};
      for (unsigned item = 0; item < items; ++item) {
        const std::size_t i = tile_row<items>(block.index, thread, item);
        if (i < count) total.add(value(i));
      }
      return total;
    };
    block.reduce(own_total, totals + block.index);
  }
};

template <class T>
struct Element {
  const T* values;
  RABBET_DEVICE T operator()(std::size_t i) const { return values[i]; }
};

/// Combines `value(i)` for each `i` below `count` with `T::add`, and waits for the result. Unlike
/// Thrust's reduction it calls `value` exactly once for each, so that may have effects.
template <class T, class Value>
T reduce(const Context& context, std::size_t count, Value value) {
  constexpr std::size_t most_on_host = 1024;
  using Program = ReduceTiles<T, Value>;
  T total{};
  if (count == 0) return total;
  const auto totals = make<T>(context.working, ceil_div(count, Program::items * block_threads));
  run_blocks(totals.size(), Program{value, count, totals.data()});
  if (totals.size() > most_on_host)
    return reduce<T>(context, totals.size(), Element<T>{totals.data()});
  for (const T& part : read_all(totals)) total.add(part);
  return total;
}

struct Count {
  std::uint64_t value = 0;
  RABBET_HOST_DEVICE void add(Count other) { value += other.value; }
};

template <class Test>
struct Counting {
  Test test;
  RABBET_DEVICE Count operator()(std::size_t i) const { return {test(i) ? 1U : 0U}; }
};

template <class Test>
std::size_t count_if(const Context& context, std::size_t count, Test test) {
  return reduce<Count>(context, count, Counting<Test>{test}).value;
}

}  // namespace rabbet::gpu
