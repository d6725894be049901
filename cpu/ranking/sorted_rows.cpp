#include "cpu/ranking/sorted_rows.hpp"

#include <vector>

#include "cpu/masks.hpp"
#include "cpu/parallel.hpp"
#include "cpu/ranking/radix_sort.hpp"

namespace rabbet::cpu {

SortedRows sort_keys(const Context& context, const KeyColumns& keys) {
  const SortDigits digits(keys.rows, keys.columns, std::vector<bool>(keys.columns.size()));
  const auto entries = context.allocate<SortEntry>(keys.rows);
  parallel_ranges(context, keys.rows, morsel_rows, [&](std::size_t start, std::size_t size) {
    for_each_block(start, size, [&](std::size_t first, std::size_t count) {
      std::uint64_t block[block_rows];
      digits.read({}, first, count, block);
      for (std::size_t i = 0; i < count; ++i)
        entries[first + i] = {block[i], static_cast<RowId>(first + i)};
    });
  });
  const Mask repeats = context.allocate<std::uint8_t>(keys.rows);
  fill_mask(context, repeats, false);
  radix_sort(context, digits, {}, entries, keys.rows, repeats);
  const auto rows = context.allocate<RowId>(keys.rows);
  parallel_ranges(context, keys.rows, morsel_rows, [&](std::size_t first, std::size_t count) {
    for (std::size_t i = first; i < first + count; ++i) rows[i] = entries[i].row;
  });
  return {rows, select_mask(context, repeats, false)};
}

}  // namespace rabbet::cpu
