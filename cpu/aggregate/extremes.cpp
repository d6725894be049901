#include <algorithm>
#include <atomic>
#include <mutex>

#include "cpu/aggregate/reducer.hpp"
#include "cpu/aggregate/reductions.hpp"
#include "cpu/simd/dispatch.hpp"
#include "kernels/aggregates.hpp"

namespace rabbet::cpu {
namespace {

/// `state_of(values, i, row)` makes the state of one value.
template <class State, class F>
Selection best_rows(const Context& context, const Grouping& groups, const Column& column,
                    F state_of) {
  const ColumnReader reader(column);
  const auto read = [&](std::size_t first, std::size_t count, State* out) {
    Values values;
    reader.read(first, count, values);
    write_states(values, out,
                 [&](std::size_t i) { return state_of(values, i, static_cast<RowId>(first + i)); });
  };
  const auto states = Reducer<State>::run(context, groups, column.rows(), read);
  const auto rows = context.allocate<RowId>(states.size());
  std::atomic<bool> missing = false;
  parallel_ranges(context, rows.size(), morsel_rows, [&](std::size_t first, std::size_t count) {
    for (std::size_t g = first; g < first + count; ++g) rows[g] = states[g].best_row();
    if (std::count(&rows[first], &rows[first] + count, no_row) > 0) missing = true;
  });
  return Selection::list(rows, missing);
}

/// For one group of single words. Few blocks improve on those before, and only they are searched.
Selection best_row(const Context& context, const Column& column, Word flip) {
  const SimdTable& simd = simd_table(context);
  const ColumnReader reader(column);
  LeastWord best = LeastWord::none();
  std::mutex mutex;
  parallel_ranges(
      context, column.rows(), 4 * morsel_rows, [&](std::size_t start, std::size_t rows) {
        LeastWord least = LeastWord::none();
        Values values;
        for_each_block(start, rows, [&](std::size_t first, std::size_t count) {
          reader.read(first, count, values);
          const Word* words = values.words[0];
          const WordRange range = simd.range(words, values.status, count);
          const Word extreme = flip == 0 ? range.min : range.max;
          if (range.min > range.max ||
              LeastWord::of(extreme ^ flip, static_cast<RowId>(first)).bits > least.bits)
            return;
          std::size_t i = 0;
          while (words[i] != extreme || values.status_at(i) != exact) ++i;
          least = LeastWord::of(extreme ^ flip, static_cast<RowId>(first + i));
        });
        const std::lock_guard lock(mutex);
        best.merge(least);
      });
  const auto row = context.allocate<RowId>(1);
  row[0] = best.best_row();
  return Selection::list(row, row[0] == no_row);
}

}  // namespace

Selection extreme_rows(const Context& context, const Grouping& groups, const Column& column,
                       bool greatest) {
  const Domain domain = ColumnReader(*column.type, {}).domain();
  const Word flip = greatest ? -1 : 0;
  if (domain.kind == Domain::Kind::text) {
    return best_rows<ExtremeText>(context, groups, column,
                                  [greatest](const Values& values, std::size_t i, RowId row) {
                                    return ExtremeText::of(values.texts[i], row, greatest);
                                  });
  }
  if (domain.words == 1 && groups.first_rows.size == 1) return best_row(context, column, flip);
  if (domain.words == 1) {
    return best_rows<LeastWord>(context, groups, column,
                                [flip](const Values& values, std::size_t i, RowId row) {
                                  return LeastWord::of(values.words[0][i] ^ flip, row);
                                });
  }
  return best_rows<LeastWords>(context, groups, column,
                               [flip, domain](const Values& values, std::size_t i, RowId row) {
                                 LeastWords state{{}, row};
                                 for (int w = 0; w < domain.words; ++w)
                                   state.words[w] = values.words[w][i] ^ flip;
                                 return state;
                               });
}

}  // namespace rabbet::cpu
