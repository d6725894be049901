#include "cpu/ranking/bound.hpp"

#include "cpu/keys/columns.hpp"
#include "cpu/keys/compare.hpp"
#include "cpu/parallel.hpp"
#include "kernels/comparison.hpp"

namespace rabbet::cpu {

void mark_comparison(const Context& context, const Column& values, Comparison op,
                     const Array& bound, const Mask& out) {
  if (bound.is_null(0)) return;
  const ColumnReader reader(values);
  // It is the one bound that changes domain, not every value.
  const ColumnReader bound_reader(bound, reader.domain());
  static constexpr RowId first_row[block_rows] = {};
  // Signs that no comparison gives stand in for those that fail, so the loop below can vectorise.
  const auto passing = [op](std::int8_t sign) -> std::int8_t {
    return holds(mirrored(op), sign) ? sign : INT8_MAX;
  };
  const std::int8_t less = passing(-1), equal = passing(0), greater = passing(1);
  parallel_ranges(context, out.size(), 4 * morsel_rows, [&](std::size_t start, std::size_t rows) {
    Values bounds, block;
    bounds.size = 0;
    for_each_block(start, rows, [&](std::size_t first, std::size_t count) {
      if (bounds.size != count) bound_reader.read({first_row, count}, bounds);
      reader.read(first, count, block);
      std::int8_t signs[block_rows];
      compare(reader.domain(), bounds, block, signs);
      std::uint8_t* __restrict marks = &out[first];
      for (std::size_t i = 0; i < count; ++i)
        marks[i] |= (signs[i] == less) | (signs[i] == equal) | (signs[i] == greater);
    });
  });
}

}  // namespace rabbet::cpu
