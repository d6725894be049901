#include "cpu/row_union.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "cpu/masks.hpp"
#include "cpu/parallel.hpp"

namespace rabbet::cpu {
namespace {

/// Several times as quick as comparing, as no branch depends on a row.
Buffer<RowId> radix_sorted(const Context& context, Buffer<RowId> rows, std::size_t limit) {
  constexpr std::size_t digit_bits = 8;
  constexpr RowId digit_mask = (1U << digit_bits) - 1;
  auto spare = context.allocate<RowId>(rows.size());
  for (std::size_t shift = 0; (limit >> shift) != 0; shift += digit_bits) {
    RowId starts[digit_mask + 1] = {};
    for (const RowId row : rows) ++starts[row >> shift & digit_mask];
    std::exclusive_scan(std::begin(starts), std::end(starts), starts, RowId{0});
    for (const RowId row : rows) spare[starts[row >> shift & digit_mask]++] = row;
    std::swap(rows, spare);
  }
  return rows;
}

}  // namespace

Selection unite_rows(const Context& context, std::span<const Selection> lists, std::size_t limit) {
  std::size_t total = 0;
  for (const Selection& list : lists) total += list.size;
  if (total * 64 >= limit) {
    const Mask mask = context.allocate<std::uint8_t>(limit);
    fill_mask(context, mask, false);
    parallel_for(context, lists.size(), [&](std::size_t i) { mark_rows(context, lists[i], mask); });
    return select_mask(context, mask, true);
  }
  auto rows = context.allocate<RowId>(total);
  for (std::size_t at = 0; const Selection& list : lists) {
    write_rows(context, list, 0, rows.slice(at, list.size));
    at += list.size;
  }
  rows = radix_sorted(context, rows, limit);
  const auto count = static_cast<std::size_t>(std::unique(rows.begin(), rows.end()) - rows.begin());
  return Selection::sorted(rows.slice(0, count));
}

}  // namespace rabbet::cpu
