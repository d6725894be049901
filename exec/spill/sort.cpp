// Row numbers lie in a known range, so rows are dealt out by range until each part fits in memory.
// That needs no merge, and one number with any count of rows is in order as it stands.

#include "exec/spill/sort.hpp"

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include "exec/first_columns.hpp"
#include "exec/spill/copies.hpp"
#include "exec/spill/scatter.hpp"

namespace rabbet {
namespace {

struct Range {
  std::uint64_t first, size;
};

/// Besides the rows: six lists of them, and a count for each number unless those are sparse.
std::size_t sorting_bytes(std::uint64_t rows, Range range) {
  return sizeof(RowId) * (6 * rows + (rows * 64 < range.size ? 0 : range.size));
}

Selection sorted_rows(const Room& room, const Table& table, std::size_t column, Range range) {
  const Operators& ops = room.ops();
  const Context& context = room.context();
  const auto keys = ops.make<RowId>(context.working, table.rows());
  const auto rows = ops.make<RowId>(context.working, table.rows());
  std::size_t at = 0;
  for (const Batch& batch : table.batches) {
    ops.write_rows(context, ops.rows_from(context, batch.columns[column], range.first), 0,
                   keys.slice(at, batch.rows));
    at += batch.rows;
  }
  ops.write_rows(context, Selection::run(0, rows.size()), 0, rows);
  ops.sort_rows(context, keys, rows, range.size);
  return Selection::list(rows);
}

/// Nothing if the rows do not fit in memory.
std::optional<Generator<Batch>> sort_whole(const Room& room, Feed& feed, const Reordering& order,
                                           Range range) {
  const Extent size = *feed.size();
  if (std::max(size.rows, range.size) > max_rows ||
      !room.make_spare(size.bytes + sorting_bytes(size.rows, range))) {
    return std::nullopt;
  }
  while (!feed.holds_all()) feed.hold();
  const Table table = feed.held();
  try {
    Generator<Batch> batches =
        copy_out(room, table.select(first_columns(order.columns_out)),
                 sorted_rows(room, table, order.column, range), order.most_rows);
    room.check_reserve();
    return batches;
  } catch (const LimitReached&) {
    return std::nullopt;
  }
}

Generator<Batch> pass_on(const Room& room, Feed& feed, const Reordering& order) {
  feed.select(first_columns(order.columns_out));
  return transformed(room, feed, 0, order.most_rows,
                     [&room](const Engine& engine, const Batch& rows) {
                       return Copier(room, rows).take(engine.context, Selection::run(0, rows.rows));
                     });
}

Generator<Batch> sort_range(const Room& room, Feed feed, Reordering order, Range range) {
  const Extent size = *feed.size();
  if (size.rows == 0) co_return;
  std::optional<Generator<Batch>> whole;
  if (range.size == 1 || size.rows == 1) {
    whole = pass_on(room, feed, order);
  } else {
    whole = sort_whole(room, feed, order, range);
  }
  if (whole) {
    while (auto batch = whole->next()) co_yield std::move(*batch);
    co_return;
  }
  const std::size_t wanted = room.parts_for(size.bytes + sorting_bytes(size.rows, range));
  const int shift = static_cast<int>(std::bit_width((range.size - 1) / wanted));
  const std::size_t parts = ((range.size - 1) >> shift) + 1;
  Scatter scatter(room, feed.schema(), parts, [&](const Batch& batch) {
    return cut(room, batch,
               room.ops().partition_numbers(room.context(), batch.columns[order.column],
                                            range.first, shift, parts));
  });
  scatter.drain(feed);
  for (std::uint64_t part = 0; part < parts; ++part) {
    const Range inner{range.first + (part << shift),
                      std::min(std::uint64_t{1} << shift, range.size - (part << shift))};
    Generator<Batch> batches = sort_range(room, Feed(room, scatter.take(part)), order, inner);
    while (auto batch = batches.next()) co_yield std::move(*batch);
  }
}

}  // namespace

Generator<Batch> reordered(const Room& room, SpoolPtr spool, Reordering order) {
  return sort_range(room, Feed(room, spool), order, {0, order.end});
}

}  // namespace rabbet
