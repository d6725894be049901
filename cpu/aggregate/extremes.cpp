#include <algorithm>
#include <atomic>

#include "core/domain.hpp"
#include "cpu/aggregate/answers.hpp"
#include "cpu/aggregate/word_accumulators.hpp"
#include "cpu/parallel.hpp"
#include "cpu/ranking/bound.hpp"
#include "cpu/simd/dispatch.hpp"
#include "kernels/aggregates.hpp"

namespace rabbet::cpu {
namespace {

struct OfText {
  bool greatest;

  ExtremeText operator()(const Values& values, std::size_t i, RowId row) const {
    return ExtremeText::of(values.texts[i], row, greatest);
  }
};

class TextKeeper final : public PlainAccumulator<ExtremeText, OfText> {
 public:
  TextKeeper(const SimdTable& simd, bool greatest)
      : PlainAccumulator({greatest}), simd_(simd), of_text_{greatest} {}

  // Of a whole block, only the few rows that beat the best so far need states.
  void add_run(const Values& values, RowId first, std::size_t begin, std::size_t end,
               std::byte* state) const override {
    auto& best = *reinterpret_cast<ExtremeText*>(state);
    if (best.row == no_row || end - begin < values.size)
      return PlainAccumulator::add_run(values, first, begin, end, state);
    std::uint8_t marks[block_rows] = {};
    Bound(simd_, best.text)
        .mark(values, of_text_.greatest ? Comparison::gt : Comparison::lt, marks);
    RowId better[block_rows + position_slack];
    for (const RowId i : std::span(better, simd_.select_mask(marks, values.size, true, 0, better)))
      best.merge(of_text_(values, i, first + i));
  }

 private:
  const SimdTable& simd_;
  OfText of_text_;
};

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
    return best_rows<ExtremeText>(
        context, add(TermSource::Form::domain, std::make_unique<TextKeeper>(simd, greatest)));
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
