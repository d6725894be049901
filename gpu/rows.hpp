#pragma once

// Masks and lists of rows.

#include <cstddef>
#include <span>

#include "core/operators.hpp"
#include "kernels/portable.hpp"
#include "kernels/row_bounds.hpp"

namespace rabbet::gpu {

/// A `Selection`, as a kernel takes it.
struct RowsView {
  const RowId* rows;
  RowId first;

  explicit RowsView(const Selection& selection)
      : rows(selection.is_run() ? nullptr : selection.rows.data()), first(selection.first) {}

  RABBET_HOST_DEVICE RowId operator[](std::size_t i) const {
    return rows != nullptr ? rows[i] : static_cast<RowId>(first + i);
  }
};

/// The first position in [`low`, `high`) whose value is greater than `value`, or else `high`.
template <class Sorted>
RABBET_HOST_DEVICE std::size_t first_above(Sorted sorted, std::size_t low, std::size_t high,
                                           std::uint64_t value) {
  while (low < high) {
    const std::size_t middle = low + (high - low) / 2;
    if (sorted[middle] <= value) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

std::size_t count_mask(const Context& context, const Mask& mask);
Selection select_mask(const Context& context, const Mask& mask, bool wanted);
void mark_rows(const Selection& rows, const Mask& mask);
void unite_masks(const Mask& into, const Mask& other);
void invert_mask(const Mask& mask);
/// Sets the mask where a row is not `no_row`, and clears the rest.
void flag_present(const Buffer<RowId>& rows, const Mask& out);
Array to_booleans(const Context& context, const Mask& values, const Mask& unknown);

void write_rows(const Selection& rows, RowId base, const Buffer<RowId>& out);
/// 0, 1, 2, ....
Buffer<RowId> row_numbers(const Context& context, std::size_t count);
/// The rows of a sample, as `spread_row` gives them.
Buffer<RowId> spread_on_device(const Context& context, std::size_t rows, std::size_t count);
/// For each id below `count`, where it starts, or would, in an ascending list.
Buffer<RowId> starts_of_ids(const Context& context, const Buffer<RowId>& sorted, std::size_t count);
RowBounds row_bounds(const Context& context, const Buffer<RowId>& rows);
/// The rows that any of the lists has, ascending and each once.
Selection unite_rows(const Context& context, std::span<const Selection> lists);
/// The entries of `rows` at some ascending positions.
Selection pick_rows(const Context& context, const Selection& rows, const Selection& positions);
/// Numbers the groups of a list that has each row's first row, and spoils that list. A row that has
/// `no_row` is in no group.
Grouping number_groups(const Context& context, const Buffer<RowId>& first_rows, bool with_ids);

}  // namespace rabbet::gpu
