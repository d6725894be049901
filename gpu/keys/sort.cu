#include <thrust/sort.h>

#include <algorithm>

#include "gpu/keys/columns.cuh"
#include "gpu/keys/sort.hpp"
#include "gpu/rows.hpp"
#include "gpu/thrust.cuh"

namespace rabbet::gpu {
namespace {

struct SortColumn {
  ColumnView view;
  bool descending;
};

/// Ties go to the lower row, so no two rows are equal.
struct Precedes {
  const SortColumn* columns;
  std::size_t count;

  // A merge sort calls this from dozens of places.
  __attribute__((noinline)) RABBET_DEVICE bool operator()(RowId a, RowId b) const {
    for (std::size_t c = 0; c < count; ++c) {
      const ColumnView& view = columns[c].view;
      const int sign = compare(view.domain, view.read(a), view.read(b));
      if (sign == only_a_null || sign == only_b_null) return sign < 0;
      if (sign != 0) return (sign < 0) != columns[c].descending;
    }
    return a < b;
  }
};

void sort(const Context& context, const Buffer<RowId>& rows, Precedes order) {
  run_thrust(context,
             [&](const auto& policy) { thrust::sort(policy, rows.begin(), rows.end(), order); });
}

/// The rows up to a sampled pivot: nearly always at least `count` of them, and seldom many more.
Selection before_pivot(const Context& context, std::size_t rows, std::size_t count,
                       Precedes order) {
  constexpr std::size_t sample_size = 4096;
  const std::size_t rank = 2 * (count * sample_size / std::max<std::size_t>(rows, 1)) + 16;
  if (rows < 8 * sample_size || rank >= sample_size) return Selection::run(0, rows);
  const auto sample = spread_on_device(context, rows, sample_size);
  sort(context, sample, order);
  const Mask mask = make<std::uint8_t>(context.working, rows);
  const RowId* pivot = sample.data() + rank;
  std::uint8_t* kept = mask.data();
  for_each(rows, [=] RABBET_DEVICE(std::size_t row) {
    kept[row] = order(*pivot, static_cast<RowId>(row)) ? 0 : 1;
  });
  const Selection found = select_mask(context, mask, true);
  return found.size >= count ? found : Selection::run(0, rows);
}

}  // namespace

Buffer<RowId> top_rows(const Context& context, const KeyColumns& keys,
                       const std::vector<bool>& descending, std::size_t count) {
  std::vector<SortColumn> columns;
  for (const DeviceColumn& column : keys.columns)
    columns.push_back({column.view, descending[columns.size()]});
  const auto list = make_copy<SortColumn>(context.working, columns);
  const Precedes order{list.data(), list.size()};
  const Selection kept = before_pivot(context, keys.rows, count, order);
  const Buffer<RowId> rows = kept.is_run() ? row_numbers(context, kept.size) : kept.rows;
  sort(context, rows, order);
  return rows.slice(0, std::min(count, rows.size()));
}

Buffer<RowId> top_rows(const Context& context, const Table& keys,
                       const std::vector<bool>& descending, std::size_t count) {
  return top_rows(context, KeyColumns(context, keys), descending, count);
}

}  // namespace rabbet::gpu
