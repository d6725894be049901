#include "cpu/aggregate/folds.hpp"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "cpu/aggregate/answers.hpp"
#include "cpu/aggregate/reducer.hpp"
#include "cpu/parallel.hpp"
#include "kernels/aggregates.hpp"

namespace rabbet::cpu {
namespace {

/// Late groups come after the known ones, as their first rows do. Adds to `first_rows`.
GroupRecords reduce_with_later(const Context& context, const RecordLayout& layout,
                               const Grouping& groups, const LaterRows& later,
                               Selection& first_rows) {
  const std::size_t known = first_rows.size, stride = layout.stride();
  const KnownRecords early = reduce_known(context, layout, groups, later.keys);
  if (early.unknown.size == 0) return {early.records, known, known};
  const Grouping late_groups = later.group(early.unknown);
  const Records late = reduce(context, layout, late_groups, early.unknown);
  const std::size_t size = known + late_groups.first_rows.size;
  const Records records{context.allocate<std::byte>(size * stride), stride};
  const auto firsts = context.allocate<RowId>(size);
  parallel_ranges(context, known, morsel_rows, [&](std::size_t first, std::size_t count) {
    std::copy_n(early.records[first], count * stride, records[first]);
    for (std::size_t g = first; g < first + count; ++g) firsts[g] = first_rows[g];
  });
  parallel_ranges(context, size - known, morsel_rows, [&](std::size_t first, std::size_t count) {
    std::copy_n(late[first], count * stride, records[known + first]);
    for (std::size_t g = first; g < first + count; ++g)
      firsts[known + g] = early.unknown[late_groups.first_rows[g]];
  });
  first_rows = Selection::sorted(firsts);
  return {records, size, known, early.unknown};
}

Finisher plan(const Context& context, const Fold& fold, StateChoice choice, RecordLayout& layout) {
  switch (fold.kind) {
    case Fold::Kind::count: return plan_count(context, fold, layout);
    case Fold::Kind::sum: return plan_sum(context, fold, choice, layout);
    default: return plan_extreme(context, fold, choice, layout);
  }
}

}  // namespace

FoldedGroups fold_groups(const Context& context, const Grouping& groups, std::size_t rows,
                         std::span<const Fold> folds, const LaterRows* later) {
  const std::size_t size = groups.first_rows.size;
  const auto attempt = [&](bool wide) {
    const StateChoice choice{wide, rows >= 256 * size};
    RecordLayout layout;
    std::vector<Finisher> finishers;
    for (const Fold& fold : folds) finishers.push_back(plan(context, fold, choice, layout));
    FoldedGroups folded{groups.first_rows};
    const GroupRecords records =
        later != nullptr
            ? reduce_with_later(context, layout, groups, *later, folded.first_rows)
            : GroupRecords{reduce(context, layout, groups, Selection::run(0, rows)), size, size};
    for (const Finisher& finish : finishers) folded.answers.push_back(finish(records));
    return folded;
  };
  try {
    return attempt(false);
  } catch (const NeedsWideStates&) {
    // What the attempt held has been freed.
  }
  return attempt(true);
}

Selection repeat_first_rows(const Context& context, const Grouping& groups, std::size_t rows,
                            std::size_t split, bool excess) {
  // One tally holds both counts: the smaller side's, which is below 2^31, above the other's.
  const int early_shift = split < rows - split ? 32 : 0, late_shift = 32 - early_shift;
  RecordLayout layout;
  layout.add(TermSource(Mask()), RecordLayout::Role::count,
             accumulate<Tally>([=](const Values&, std::size_t, RowId row) {
               return Tally{std::int64_t{1} << (row < split ? early_shift : late_shift)};
             }));
  const Records tallies = reduce(context, layout, groups, Selection::run(0, rows));
  const auto times = [&](std::size_t group) -> std::size_t {
    const std::int64_t both = tallies.state<Tally>(group, 0).value;
    const auto early = static_cast<RowId>(both >> early_shift);
    const RowId paired = std::min(early, static_cast<RowId>(both >> late_shift));
    return excess ? early - paired : paired;
  };
  const std::size_t size = groups.first_rows.size;
  std::vector<std::size_t> starts(ceil_div(size, morsel_rows) + 1);
  parallel_ranges(context, size, morsel_rows, [&](std::size_t first, std::size_t count) {
    std::size_t total = 0;
    for (std::size_t g = first; g < first + count; ++g) total += times(g);
    starts[first / morsel_rows + 1] = total;
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  const auto repeated = context.allocate<RowId>(starts.back());
  parallel_ranges(context, size, morsel_rows, [&](std::size_t first, std::size_t count) {
    RowId* out = repeated.data() + starts[first / morsel_rows];
    for (std::size_t g = first; g < first + count; ++g)
      out = std::fill_n(out, times(g), groups.first_rows[g]);
  });
  return Selection::list(repeated);
}

}  // namespace rabbet::cpu
