#include "gpu/aggregate/reductions.hpp"
#include "gpu/aggregate/segments.cuh"
#include "gpu/columns/view.cuh"
#include "gpu/primitives.hpp"
#include "kernels/aggregates.hpp"

namespace rabbet::gpu {
namespace {

struct CountRow {
  const std::uint8_t* skipped;
  ColumnView carried;  ///< All NULL if there are none.

  RABBET_DEVICE Tally operator()(std::size_t row) const {
    return {(skipped != nullptr && skipped[row] != 0 ? 0 : 1) + carried.read(row).words[0]};
  }
};

}  // namespace

GroupOrder order_by_group(const Context& context, const Grouping& groups, std::size_t rows) {
  GroupOrder order{Selection::run(0, rows),
                   {make<std::uint64_t>(context.working, groups.first_rows.size), rows}};
  const std::size_t count = groups.first_rows.size;
  Selection start_list = groups.first_rows;
  if (!groups.ids.empty()) {
    const auto ids = make<RowId>(context.working, rows);
    write_rows(Selection::list(groups.ids), 0, ids);
    order.rows = Selection::list(row_numbers(context, rows));
    sort_by_key(context, ids, order.rows.rows);
    start_list = Selection::list(starts_of_ids(context, ids, count));
  }
  const RowsView starts(start_list);
  std::uint64_t* ends = order.groups.ends.data();
  for_each(count, [=] RABBET_DEVICE(std::size_t group) {
    ends[group] = group + 1 < count ? starts[group + 1] : rows;
  });
  return order;
}

Segments cut_into_pieces(const Context& context, const Segments& segments) {
  const auto count_list = make<std::uint64_t>(context.working, segments.ends.size());
  const std::uint64_t* ends = segments.ends.data();
  std::uint64_t* counts = count_list.data();
  for_each(count_list.size(), [=] RABBET_DEVICE(std::size_t i) {
    const std::uint64_t length = ends[i] - (i == 0 ? 0 : ends[i - 1]);
    counts[i] = length == 0 ? 1 : ceil_div(length, piece_size);
  });
  return {count_list, running_sum(context, count_list)};
}

Array count_groups(const Context& context, const Grouping& groups, std::size_t rows,
                   const Mask& skipped, const std::optional<Column>& carried) {
  const DeviceColumn earlier = carried ? device_column(context, *carried) : DeviceColumn{};
  const auto tally_list =
      reduce_groups<Tally>(context, order_by_group(context, groups, rows),
                           CountRow{skipped.empty() ? nullptr : skipped.data(), earlier.view});
  const auto count_list = make<std::int64_t>(context.results, tally_list.size());
  const Tally* tallies = tally_list.data();
  std::int64_t* counts = count_list.data();
  for_each(count_list.size(),
           [=] RABBET_DEVICE(std::size_t group) { counts[group] = tallies[group].value; });
  return Array::of(count_list);
}

Selection repeat_first_rows(const Context& context, const Grouping& groups, std::size_t rows,
                            std::size_t split, bool excess) {
  const GroupOrder order = order_by_group(context, groups, rows);
  const std::size_t count = groups.first_rows.size;
  const auto time_list = make<std::uint64_t>(context.working, count);
  const RowsView ordered(order.rows), firsts(groups.first_rows);
  const std::uint64_t* ends = order.groups.ends.data();
  std::uint64_t* times = time_list.data();
  for_each(count, [=] RABBET_DEVICE(std::size_t group) {
    // A group's rows ascend, so a search finds how many come before `split`.
    const std::size_t begin = group == 0 ? 0 : ends[group - 1];
    const std::size_t middle =
        split == 0 ? begin : first_above(ordered, begin, ends[group], split - 1);
    const std::size_t early = middle - begin, late = ends[group] - middle;
    const std::size_t paired = early < late ? early : late;
    times[group] = excess ? early - paired : paired;
  });
  const auto repeated = make<RowId>(context.working, running_sum(context, time_list));
  RowId* out = repeated.data();
  for_each(repeated.size(),
           [=] RABBET_DEVICE(std::size_t i) { out[i] = firsts[first_above(times, 0, count, i)]; });
  return Selection::list(repeated);
}

}  // namespace rabbet::gpu
