#include "cpu/tables/run_groups.hpp"

#include <algorithm>
#include <vector>

#include "core/types.hpp"
#include "cpu/gather/gather.hpp"
#include "cpu/keys/order.hpp"
#include "cpu/masks.hpp"
#include "cpu/parallel.hpp"

namespace rabbet::cpu {
namespace {

Table take_heads(const Context& context, const KeyColumns& keys, const Selection& starts) {
  constexpr std::size_t step = morsel_rows / 4;
  Table heads{.batches = std::vector<Batch>(ceil_div(starts.size, step))};
  for (const Column& column : keys.columns) {
    heads.schema.fields.push_back({{}, column.type});
    const auto gather = make_gather(context, column);
    parallel_ranges(context, starts.size, step, [&](std::size_t first, std::size_t count) {
      Batch& batch = heads.batches[first / step];
      batch.rows = count;
      batch.columns.push_back(gather->take(context, starts.slice(first, count)));
    });
  }
  return heads;
}

/// Gives each row the group of its run.
Buffer<RowId> spread_ids(const Context& context, const Buffer<RowId>& starts,
                         const Buffer<RowId>& run_ids, std::size_t rows) {
  const auto ids = context.allocate<RowId>(rows);
  parallel_ranges(context, rows, morsel_rows, [&](std::size_t row, std::size_t count) {
    auto run = static_cast<std::size_t>(std::ranges::upper_bound(starts, row) - starts.begin()) - 1;
    for (const std::size_t end = row + count; row < end; ++run) {
      const std::size_t next = run + 1 < starts.size() ? starts[run + 1] : rows;
      std::fill(&ids[row], ids.data() + std::min(next, end), run_ids[run]);
      row = next;
    }
  });
  return ids;
}

}  // namespace

std::optional<Grouping> group_runs(const Context& context, const KeyColumns& keys, bool with_ids,
                                   FunctionRef<Grouping(const Table& heads)> group) {
  const Selection starts = select_bits(context, find_run_starts(context, keys), keys.rows);
  if (starts.size * (least_run_rows / 2) >= keys.rows) return std::nullopt;
  Grouping runs;
  try {
    runs = group(take_heads(context.intermediate(), keys, starts));
  } catch (const ChunkTooLarge&) {
    return std::nullopt;
  }
  if (runs.first_rows.size == starts.size) return Grouping{starts};
  const auto firsts = context.allocate<RowId>(runs.first_rows.size);
  parallel_ranges(context, firsts.size(), morsel_rows, [&](std::size_t first, std::size_t count) {
    for (std::size_t g = first; g < first + count; ++g) firsts[g] = starts[runs.first_rows[g]];
  });
  return Grouping{
      Selection::sorted(firsts),
      with_ids ? spread_ids(context, starts.rows, runs.ids, keys.rows) : Buffer<RowId>()};
}

}  // namespace rabbet::cpu
