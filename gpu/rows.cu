#include "gpu/columns/bitmap.cuh"
#include "gpu/primitives.hpp"
#include "gpu/reduce.cuh"
#include "gpu/rows.hpp"
#include "kernels/sample.hpp"

namespace rabbet::gpu {

std::size_t count_mask(const Context& context, const Mask& mask) {
  const std::uint8_t* flags = mask.data();
  return count_if(context, mask.size(), [=] RABBET_DEVICE(std::size_t i) { return flags[i] != 0; });
}

Selection select_mask(const Context& context, const Mask& mask, bool wanted) {
  const std::size_t set = count_mask(context, mask);
  const std::size_t count = wanted ? set : mask.size() - set;
  if (count == 0 || count == mask.size()) return Selection::run(0, count);
  const auto rows = make<RowId>(context.working, count);
  write_positions(context, mask, wanted, rows);
  return Selection::sorted(rows);
}

// Threads that meet at a row all store the same byte.
void mark_rows(const Selection& selection, const Mask& mask) {
  const RowsView rows(selection);
  std::uint8_t* flags = mask.data();
  for_each(selection.size, [=] RABBET_DEVICE(std::size_t i) {
    const RowId row = rows[i];
    if (row != no_row && flags[row] == 0) flags[row] = 1;
  });
}

void unite_masks(const Mask& into, const Mask& other) {
  std::uint8_t* out = into.data();
  const std::uint8_t* in = other.data();
  for_each(other.size(), [=] RABBET_DEVICE(std::size_t i) { out[i] |= in[i]; });
}

void invert_mask(const Mask& mask) {
  std::uint8_t* flags = mask.data();
  for_each(mask.size(), [=] RABBET_DEVICE(std::size_t i) { flags[i] ^= 1; });
}

void flag_present(const Buffer<RowId>& list, const Mask& out) {
  const RowId* rows = list.data();
  std::uint8_t* flags = out.data();
  for_each(list.size(), [=] RABBET_DEVICE(std::size_t i) { flags[i] = rows[i] != no_row ? 1 : 0; });
}

Array to_booleans(const Context& context, const Mask& values, const Mask& unknown) {
  static const TypePtr type = make_type("b");
  const std::uint8_t* set = values.data();
  const std::uint8_t* open = unknown.data();
  const auto is_true = [=] RABBET_DEVICE(std::size_t i) { return set[i] != 0; };
  const auto is_known = [=] RABBET_DEVICE(std::size_t i) { return set[i] != 0 || open[i] == 0; };
  const std::size_t size = values.size();
  return device_array(type, size,
                      unknown.empty() ? Bitmap() : make_bitmap(context.results, size, is_known),
                      make_bitmap(context.results, size, is_true));
}

void write_rows(const Selection& selection, RowId base, const Buffer<RowId>& list) {
  const RowsView rows(selection);
  RowId* out = list.data();
  for_each(selection.size, [=] RABBET_DEVICE(std::size_t i) {
    const RowId row = rows[i];
    out[i] = row == no_row ? row : row + base;
  });
}

Buffer<RowId> row_numbers(const Context& context, std::size_t count) {
  auto numbers = make<RowId>(context.working, count);
  write_rows(Selection::run(0, count), 0, numbers);
  return numbers;
}

Buffer<RowId> spread_on_device(const Context& context, std::size_t rows, std::size_t count) {
  auto list = make<RowId>(context.working, count);
  const double stretch = static_cast<double>(rows) / static_cast<double>(count);
  RowId* out = list.data();
  for_each(count, [=] RABBET_DEVICE(std::size_t i) { out[i] = spread_row(i, stretch, rows); });
  return list;
}

Buffer<RowId> starts_of_ids(const Context& context, const Buffer<RowId>& sorted,
                            std::size_t count) {
  auto list = make<RowId>(context.working, count);
  const RowId* ids = sorted.data();
  const std::size_t size = sorted.size();
  RowId* starts = list.data();
  for_each(count, [=] RABBET_DEVICE(std::size_t id) {
    starts[id] =
        id == 0 ? 0 : static_cast<RowId>(first_above(ids, 0, size, static_cast<RowId>(id - 1)));
  });
  return list;
}

RowBounds row_bounds(const Context& context, const Buffer<RowId>& list) {
  const RowId* rows = list.data();
  return reduce<RowBounds>(context, list.size(),
                           [=] RABBET_DEVICE(std::size_t i) { return RowBounds::of(rows[i]); });
}

Selection unite_rows(const Context& context, std::span<const Selection> lists) {
  std::size_t size = 0;
  for (const Selection& list : lists) size += list.size;
  const auto all = make<RowId>(context.working, size);
  for (std::size_t at = 0; const Selection& list : lists) {
    write_rows(list, 0, all.slice(at, list.size));
    at += list.size;
  }
  sort_by_key(context, all, make<RowId>(context.working, size));
  const Mask mask = make<std::uint8_t>(context.working, size);
  const RowId* rows = all.data();
  std::uint8_t* is_new = mask.data();
  for_each(size, [=] RABBET_DEVICE(std::size_t i) {
    is_new[i] = i == 0 || rows[i - 1] != rows[i] ? 1 : 0;
  });
  return pick_rows(context, Selection::sorted(all), select_mask(context, mask, true));
}

Selection pick_rows(const Context& context, const Selection& selection,
                    const Selection& positions) {
  if (positions.is_run()) return selection.slice(positions.first, positions.size);
  if (selection.is_run() && selection.first == 0) return positions;
  Selection picked = selection;
  picked.size = positions.size;
  picked.first = 0;
  picked.rows = make<RowId>(context.working, positions.size);
  const RowsView rows(selection), at(positions);
  RowId* out = picked.rows.data();
  for_each(positions.size, [=] RABBET_DEVICE(std::size_t i) { out[i] = rows[at[i]]; });
  return picked;
}

Grouping number_groups(const Context& context, const Buffer<RowId>& first_rows, bool with_ids) {
  const Mask mask = make<std::uint8_t>(context.working, first_rows.size());
  RowId* ids = first_rows.data();
  std::uint8_t* is_first = mask.data();
  for_each(mask.size(),
           [=] RABBET_DEVICE(std::size_t row) { is_first[row] = ids[row] == row ? 1 : 0; });
  const Selection firsts = select_mask(context, mask, true);
  if (!with_ids) return {firsts};
  // First rows take their numbers, and the others then read them there.
  const RowsView rows(firsts);
  for_each(firsts.size,
           [=] RABBET_DEVICE(std::size_t group) { ids[rows[group]] = static_cast<RowId>(group); });
  for_each(mask.size(), [=] RABBET_DEVICE(std::size_t row) {
    if (is_first[row] == 0 && ids[row] != no_row) ids[row] = ids[ids[row]];
  });
  return {firsts, first_rows};
}

}  // namespace rabbet::gpu
