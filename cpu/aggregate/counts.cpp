#include <algorithm>
#include <numeric>
#include <vector>

#include "cpu/aggregate/reducer.hpp"
#include "cpu/aggregate/reductions.hpp"
#include "kernels/aggregates.hpp"

namespace rabbet::cpu {
namespace {

/// Runs need no look at their rows.
void write_run_lengths(const Context& context, const Selection& starts, std::size_t rows,
                       const Buffer<std::int64_t>& out) {
  parallel_ranges(context, starts.size, morsel_rows, [&](std::size_t first, std::size_t count) {
    for (std::size_t g = first; g < first + count; ++g)
      out[g] = static_cast<std::int64_t>((g + 1 < starts.size ? starts[g + 1] : rows) - starts[g]);
  });
}

}  // namespace

Array count_groups(const Context& context, const Grouping& groups, std::size_t rows,
                   const Mask& skipped, const std::optional<Column>& carried) {
  const auto counts = allocate<std::int64_t>(context.results, groups.first_rows.size);
  if (groups.ids.empty() && skipped.empty() && !carried) {
    write_run_lengths(context, groups.first_rows, rows, counts);
    return Array::of(counts);
  }
  const auto reader = carried ? std::make_optional<ColumnReader>(*carried) : std::nullopt;
  const auto read = [&](std::size_t first, std::size_t count, Tally* __restrict out) {
    std::fill_n(out, count, Tally{1});
    if (const std::uint8_t* skip = skipped.data()) {
      for (std::size_t i = 0; i < count; ++i) out[i].value -= skip[first + i];
    }
    if (!reader) return;
    Values values;
    reader->read(first, count, values);
    for (std::size_t i = 0; i < count; ++i)
      out[i].value += values.status_at(i) == exact ? values.words[0][i] : 0;
  };
  const auto tallies = Reducer<Tally>::run(context, groups, rows, read);
  parallel_ranges(context, counts.size(), morsel_rows, [&](std::size_t first, std::size_t count) {
    for (std::size_t g = first; g < first + count; ++g) counts[g] = tallies[g].value;
  });
  return Array::of(counts);
}

Selection repeat_first_rows(const Context& context, const Grouping& groups, std::size_t rows,
                            std::size_t split, bool excess) {
  // One tally holds both counts: the smaller side's, which is below 2^31, above the other's.
  const int early_shift = split < rows - split ? 32 : 0, late_shift = 32 - early_shift;
  const auto read = [&](std::size_t first, std::size_t count, Tally* out) {
    const std::size_t early = std::min(count, split - std::min(split, first));
    std::fill_n(out, early, Tally{std::int64_t{1} << early_shift});
    std::fill_n(out + early, count - early, Tally{std::int64_t{1} << late_shift});
  };
  const auto tallies = Reducer<Tally>::run(context, groups, rows, read);
  const auto times = [&](std::size_t group) -> std::size_t {
    const auto early = static_cast<RowId>(tallies[group].value >> early_shift);
    const RowId paired = std::min(early, static_cast<RowId>(tallies[group].value >> late_shift));
    return excess ? early - paired : paired;
  };
  std::vector<std::size_t> starts(ceil_div(tallies.size(), morsel_rows) + 1);
  parallel_ranges(context, tallies.size(), morsel_rows, [&](std::size_t first, std::size_t count) {
    std::size_t total = 0;
    for (std::size_t g = first; g < first + count; ++g) total += times(g);
    starts[first / morsel_rows + 1] = total;
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  const auto repeated = context.allocate<RowId>(starts.back());
  parallel_ranges(context, tallies.size(), morsel_rows, [&](std::size_t first, std::size_t count) {
    RowId* out = repeated.data() + starts[first / morsel_rows];
    for (std::size_t g = first; g < first + count; ++g)
      out = std::fill_n(out, times(g), groups.first_rows[g]);
  });
  return Selection::list(repeated);
}

}  // namespace rabbet::cpu
