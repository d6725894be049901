#include "cpu/tables/row_groups.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <vector>

#include "cpu/parallel.hpp"
#include "kernels/bits.hpp"

namespace rabbet::cpu {
namespace {

struct Member {
  RowId group, row;
};

/// Rows sorted by the high bits of their groups, so that the rest of the sort runs in cache.
struct Partitioned {
  int shift;
  std::size_t parts;
  Buffer<RowId> ends;  ///< Of each part.
  Buffer<Member> members;
};

Partitioned partition(const Context& context, const Buffer<RowId>& ids, std::size_t groups) {
  const std::size_t wanted = std::clamp<std::size_t>(ids.size() / 32768, 1, 512);
  const int shift = static_cast<int>(std::bit_width((groups - 1) / wanted));
  const std::size_t parts = ((groups - 1) >> shift) + 1;
  const std::size_t step = std::max(morsel_rows, ceil_div(ids.size(), 4 * thread_count(context)));
  const std::size_t splits = ceil_div(ids.size(), step);
  const std::size_t pitch = round_up(parts, 32);  // No two splits share a pair of cache lines.
  const auto cursors = context.allocate<RowId>(splits * pitch);
  std::ranges::fill(cursors, 0);
  parallel_ranges(context, ids.size(), step, [&](std::size_t first, std::size_t count) {
    RowId* counts = &cursors[first / step * pitch];
    for (const std::size_t id : ids.slice(first, count)) ++counts[id >> shift];
  });
  RowId total = 0;
  for (std::size_t part = 0; part < parts; ++part) {
    for (std::size_t split = 0; split < splits; ++split) {
      total += std::exchange(cursors[split * pitch + part], total);
    }
  }
  const auto members = context.allocate<Member>(ids.size());
  parallel_ranges(context, ids.size(), step, [&](std::size_t first, std::size_t count) {
    RowId* cursor = &cursors[first / step * pitch];
    Member* out = members.data();
    auto row = static_cast<RowId>(first);
    for (const RowId id : ids.slice(first, count)) {
      Member* place = out + cursor[std::size_t{id} >> shift]++;
      __builtin_prefetch(place + 16, 1);  // No processor follows a stream for each part.
      *place = {id, row++};
    }
  });
  return {shift, parts, cursors.slice((splits - 1) * pitch, parts), members};
}

/// Fills in one part's groups, and returns its heaviest.
HeavyRow finish_part(const Partitioned& input, std::size_t part, RowGroups& out) {
  const RowId begin = part == 0 ? 0 : input.ends[part - 1];
  const auto members = input.members.slice(begin, input.ends[part] - begin);
  const std::size_t first = part << input.shift;
  const std::size_t end = std::min((part + 1) << input.shift, out.starts.size() - 1);
  RowId* cursors = out.starts.data() + 1;  // Each moves from its group's start to the next one's.
  std::fill(cursors + first, cursors + end, 0);
  for (std::size_t i = 0; i < members.size(); ++i) {
    if (i % 16 == 0) __builtin_prefetch(&out.rows[begin + i], 1);
    ++cursors[members[i].group];
  }
  const RowId* largest = std::max_element(cursors + first, cursors + end);
  const RowId count = *largest;
  std::exclusive_scan(cursors + first, cursors + end, cursors + first, begin);
  RowId* rows = out.rows.data();
  for (const Member& member : members) rows[cursors[member.group]++] = member.row;
  return {count == 0 ? no_row : rows[*largest - count], count};
}

}  // namespace

RowGroups group_rows(const Context& context, const Buffer<RowId>& ids, std::size_t groups) {
  const Partitioned input = partition(context, ids, groups);
  RowGroups out{context.allocate<RowId>(groups + 1), context.allocate<RowId>(ids.size())};
  out.starts[0] = 0;
  std::vector<HeavyRow> heaviest(input.parts);
  parallel_for(context, input.parts,
               [&](std::size_t part) { heaviest[part] = finish_part(input, part, out); });
  out.heaviest = *std::ranges::max_element(heaviest, {}, &HeavyRow::count);
  return out;
}

RowGroups group_some_rows(const Context& context, const Buffer<RowId>& rows,
                          const Buffer<RowId>& ids, std::size_t groups) {
  RowGroups out = group_rows(context, ids, groups);
  for (RowId& row : out.rows) row = rows[row];
  out.heaviest.row = rows[out.heaviest.row];
  return out;
}

void sort_rows(const Context& context, const Buffer<RowId>& keys, const Buffer<RowId>& values,
               std::size_t limit) {
  if (std::ranges::is_sorted(keys)) return;
  Buffer<RowId> order;
  if (keys.size() * 64 < limit) {  // Counting would cost more than comparing.
    order = context.allocate<RowId>(keys.size());
    const auto tagged = context.allocate<std::uint64_t>(keys.size());
    for (std::size_t i = 0; i < keys.size(); ++i) tagged[i] = std::uint64_t{keys[i]} << 32 | i;
    std::ranges::sort(tagged);
    std::ranges::transform(tagged, order.data(), [](auto tag) { return static_cast<RowId>(tag); });
  } else {
    order = group_rows(context, keys, limit).rows;
  }
  const auto sorted = context.allocate<RowId>(keys.size());
  for (const Buffer<RowId>& rows : {keys, values}) {
    parallel_ranges(context, rows.size(), morsel_rows, [&](std::size_t first, std::size_t count) {
      for (std::size_t i = first; i < first + count; ++i) sorted[i] = rows[order[i]];
    });
    parallel_ranges(context, rows.size(), morsel_rows, [&](std::size_t first, std::size_t count) {
      std::copy_n(&sorted[first], count, &rows[first]);
    });
  }
}

}  // namespace rabbet::cpu
