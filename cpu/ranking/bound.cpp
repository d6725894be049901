#include "cpu/ranking/bound.hpp"

#include "cpu/keys/columns.hpp"
#include "cpu/keys/compare.hpp"
#include "cpu/parallel.hpp"
#include "kernels/comparison.hpp"

namespace rabbet::cpu {

namespace {

/// For single words, which pass or fail by whether they lie in one interval.
void mark_words(const Values& values, Comparison op, const Values& bounds,
                std::uint8_t* __restrict marks) {
  const std::uint8_t status = bounds.status_at(0);
  const bool outside = holds(op, 1);
  const bool lower_inside = holds(op, -1) != outside;
  const bool equal_inside = holds(op, three_way(status == below, status == above)) != outside;
  const auto bound = static_cast<std::uint64_t>(bounds.words[0][0]);
  const std::uint64_t low = lower_inside ? static_cast<std::uint64_t>(least_word) : bound;
  const std::uint64_t span = bound - low - (equal_inside ? 0 : 1);
  const bool empty = !equal_inside && bound == low;
  const Word* words = values.words[0];
  const std::size_t size = values.size;
  std::uint8_t inside[block_rows];
  for (std::size_t i = 0; i < size; ++i)
    inside[i] = static_cast<std::uint64_t>(words[i]) - low <= span;
  const std::uint8_t keep = empty ? 0 : 1, flip = outside ? 1 : 0;
  static constexpr std::uint8_t no_nulls[block_rows] = {};
  const std::uint8_t* nulls = values.status != nullptr ? values.status : no_nulls;
  for (std::size_t i = 0; i < size; ++i) marks[i] |= ((inside[i] & keep) ^ flip) & ~nulls[i];
}

void mark_any(Domain domain, const Values& values, Comparison op, const Values& bounds,
              std::uint8_t* __restrict marks) {
  std::int8_t signs[block_rows];
  compare(domain, bounds, values, signs);
  const Comparison from_bound = mirrored(op);
  for (std::size_t i = 0; i < values.size; ++i)
    marks[i] |= signs[i] != only_b_null && holds(from_bound, signs[i]);
}

}  // namespace

void mark_comparison(const Context& context, const Column& values, Comparison op,
                     const Array& bound, const Mask& out) {
  if (bound.is_null(0)) return;
  const ColumnReader reader(values);
  // It is the one bound that changes domain, not every value.
  const ColumnReader bound_reader(bound, reader.domain());
  static constexpr RowId first_row[block_rows] = {};
  parallel_ranges(context, out.size(), 4 * morsel_rows, [&](std::size_t start, std::size_t rows) {
    Values bounds, block;
    bounds.size = 0;
    for_each_block(start, rows, [&](std::size_t first, std::size_t count) {
      if (bounds.size != count) bound_reader.read({first_row, count}, bounds);
      reader.read(first, count, block);
      if (reader.domain().words == 1) return mark_words(block, op, bounds, &out[first]);
      mark_any(reader.domain(), block, op, bounds, &out[first]);
    });
  });
}

}  // namespace rabbet::cpu
