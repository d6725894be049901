#include <algorithm>
#include <atomic>

#include "core/domain.hpp"
#include "cpu/aggregate/answers.hpp"
#include "cpu/aggregate/word_accumulators.hpp"
#include "cpu/parallel.hpp"
#include "cpu/simd/dispatch.hpp"
#include "kernels/aggregates.hpp"

namespace rabbet::cpu {
namespace {

template <class State>
Finisher best_rows(const Context& context, std::size_t offset) {
  return [&context, offset](const GroupRecords& groups) {
    const auto rows = context.allocate<RowId>(groups.size);
    std::atomic<bool> missing = false;
    parallel_ranges(context, groups.size, morsel_rows, [&](std::size_t first, std::size_t count) {
      for (std::size_t g = first; g < first + count; ++g) {
        const RowId row = groups.records.state<State>(g, offset).best_row();
        rows[g] = g < groups.first_late || row == no_row ? row : groups.late_rows[row];
      }
      if (std::count(&rows[first], &rows[first] + count, no_row) > 0) missing = true;
    });
    return FoldedGroups::Answer{.rows = Selection::list(rows, missing)};
  };
}

}  // namespace

Finisher plan_extreme(const Context& context, const Fold& fold, StateChoice choice,
                      RecordLayout& layout) {
  const SimdTable& simd = simd_table(context);
  const Domain domain = domain_of(*fold.column->type);
  const bool greatest = fold.kind == Fold::Kind::greatest;
  const auto add = [&](TermSource::Form form, AccumulatorPtr accumulator) {
    return layout.add({simd, *fold.column, form},
                      greatest ? RecordLayout::Role::greatest : RecordLayout::Role::least,
                      std::move(accumulator));
  };
  if (domain.kind == Domain::Kind::text) {
    const auto of_text = [greatest](const Values& values, std::size_t i, RowId row) {
      return ExtremeText::of(values.texts[i], row, greatest);
    };
    return best_rows<ExtremeText>(context,
                                  add(TermSource::Form::domain, accumulate<ExtremeText>(of_text)));
  }
  if (domain.words == 1 || !choice.wide) {
    const auto form = domain.words == 1 ? TermSource::Form::domain : TermSource::Form::word;
    return best_rows<LeastWord>(context,
                                add(form, keep_extreme(simd, greatest, choice.large_groups)));
  }
  const auto of_words = [greatest, domain](const Values& values, std::size_t i, RowId row) {
    LeastWords state{{}, row};
    for (int w = 0; w < domain.words; ++w) state.words[w] = values.words[w][i] ^ -Word{greatest};
    return state;
  };
  return best_rows<LeastWords>(context,
                               add(TermSource::Form::domain, accumulate<LeastWords>(of_words)));
}

}  // namespace rabbet::cpu
