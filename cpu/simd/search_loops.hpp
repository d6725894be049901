#pragma once

// Searches in sorted words. See loops.hpp for how these loops are compiled.

#include <cstddef>
#include <cstdint>
#include <xsimd/xsimd.hpp>

#include "cpu/simd/table.hpp"

namespace rabbet::cpu {
namespace {

template <class Arch>
struct SearchKernels {
  using Batch = xsimd::batch<Word, Arch>;

  /// How many of `node_words` sorted words are less than `wanted`.
  RABBET_HOST_DEVICE static std::size_t count_less(const Word* node, Word wanted) {
    std::uint64_t less = 0;
    for (std::size_t i = 0; i < node_words; i += Batch::size) {
      less |= (Batch::load_unaligned(node + i) < Batch(wanted)).mask() << i;
    }
    return static_cast<unsigned>(__builtin_ctzll(~less));
  }

  // A group of searches descends together, so each node is fetched well before it is needed.
  static void in_tree(const SearchTree& tree, const Word* wanted, std::size_t size,
                      RowId* __restrict ranks) {
    constexpr std::size_t group = 128;
    for (std::size_t first = 0; first < size; first += group) {
      const std::size_t end = size - first < group ? size : first + group;
      for (std::size_t i = first; i < end; ++i) ranks[i] = 0;
      for (std::size_t level = tree.height; level-- > 0;) {
        const Word* nodes = tree.levels[level];
        const Word* next = tree.levels[level == 0 ? 0 : level - 1];
        const std::size_t stride = level == 0 ? 1 : node_words;
#pragma GCC unroll 4
        for (std::size_t i = first; i < end; ++i) {
          const std::size_t node = ranks[i] * node_words;
          const std::size_t child = node + count_less(nodes + node, wanted[i]);
          __builtin_prefetch(next + child * stride);
          ranks[i] = static_cast<RowId>(child);
        }
      }
    }
  }

  /// Binary searches side by side, whose answers all lie in [`low`, `high`].
  static void bisect(const Word* words, std::size_t low, std::size_t high, const Word* wanted,
                     std::size_t size, RowId* __restrict ranks) {
    for (std::size_t i = 0; i < size; ++i) ranks[i] = static_cast<RowId>(low);
    for (std::size_t answers = high - low + 1; answers > 1; answers -= answers / 2) {
      const auto half = static_cast<RowId>(answers / 2);
      const Word* middle = words + half - 1;
#pragma GCC unroll 4
      for (std::size_t i = 0; i < size; ++i) {
        ranks[i] += half & -RowId{middle[ranks[i]] < wanted[i]};
      }
    }
  }

  /// Merges several stretches of ascending `wanted` at once, as each step waits for the last.
  static void merge(const Word* words, std::size_t count, const RowId (&window)[2],
                    const Word* wanted, std::size_t size, RowId* __restrict ranks) {
    constexpr std::size_t streams = 8;
    const std::size_t length = size / streams;
    const std::size_t last_node = count - node_words;
    const auto advance = [&](std::size_t at, Word word) __attribute__((always_inline)) {
      for (;;) {
        at = at < last_node ? at : last_node;
        const std::size_t less = count_less(words + at, word);
        at += less;
        if (less < node_words || at == count) [[likely]] {
          return static_cast<RowId>(at);
        }
      }
    };
    Word heads[streams];
    RowId cursors[streams];
    for (std::size_t s = 0; s < streams; ++s) heads[s] = wanted[s * length];
    bisect(words, window[0], window[1], heads, streams, cursors);
    for (std::size_t step = 0; step < length; ++step) {
#pragma GCC unroll 8
      for (std::size_t s = 0; s < streams; ++s) {
        ranks[s * length + step] = cursors[s] = advance(cursors[s], wanted[s * length + step]);
      }
    }
    for (std::size_t i = streams * length; i < size; ++i) {
      ranks[i] = cursors[streams - 1] = advance(cursors[streams - 1], wanted[i]);
    }
  }

  static void in_run(const Word* words, std::size_t count, const Word* wanted, std::size_t size,
                     RowId* __restrict ranks) {
    if (size == 0) return;
    Word falls = 0;
    for (std::size_t i = 1; i < size; ++i) falls |= Word{wanted[i] < wanted[i - 1]};
    WordRange range{wanted[0], wanted[size - 1]};
    if (falls != 0) {
      range = {};
      for (std::size_t i = 0; i < size; ++i) range.add({wanted[i], wanted[i]});
    }
    const Word ends[] = {range.min, range.max};
    RowId window[2];
    bisect(words, 0, count, ends, 2, window);
    const std::size_t width = window[1] - window[0];
    if (falls == 0 && width > 1 && width <= 3 * size && count >= node_words) {
      return merge(words, count, window, wanted, size, ranks);
    }
    bisect(words, window[0], window[1], wanted, size, ranks);
  }

  static Steps steps(const Word* earlier, const Word* later, std::size_t size,
                     std::uint8_t* __restrict changed) {
    Word rises = 0, falls = 0;
    for (std::size_t i = 0; i < size; ++i) {
      const Word open = changed[i] == 0;
      rises |= open & Word{earlier[i] < later[i]};
      falls |= open & Word{earlier[i] > later[i]};
      changed[i] |= earlier[i] != later[i] ? 1 : 0;
    }
    return {rises != 0, falls != 0};
  }

  static constexpr SearchLoops loops() { return {in_tree, in_run, steps}; }
};

}  // namespace
}  // namespace rabbet::cpu
