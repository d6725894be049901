#include "core/footprint.hpp"

#include <algorithm>

#include "core/layout.hpp"

namespace rabbet {
namespace {

std::size_t measure(const Array& array, std::size_t first, std::size_t count);

std::size_t scaled(std::size_t amount, std::size_t numerator, std::size_t denominator) {
  return denominator == 0 ? 0 : static_cast<std::size_t>(UInt128{amount} * numerator / denominator);
}

/// The size of so many average rows.
std::size_t average_rows(const Array& array, std::size_t count) {
  return scaled(measure(array, 0, array.length), count, array.length);
}

/// Estimates the sum of `size_of` over the rows that are not NULL.
template <class SizeOf>
std::size_t sampled(const Array& array, std::size_t first, std::size_t count, SizeOf size_of) {
  const std::size_t samples = std::min<std::size_t>(count, 64);
  const std::size_t stride = count / samples;
  std::size_t sum = 0;
  for (std::size_t i = 0; i < samples; ++i) {
    // The jitter keeps the sample from falling in step with periodic data.
    const std::size_t row = first + scaled(count, i, samples) + (i * i * 0x9E3779B1 >> 8) % stride;
    if (!array.is_null(row)) sum += size_of(row);
  }
  return scaled(sum, count, samples);
}

/// For an array whose offsets the host cannot read.
std::size_t guess_content(const Array& array, std::size_t count) {
  constexpr std::size_t typical_text = 16;
  const Layout layout = array.type->layout;
  std::size_t total = layout == Layout::bytes || layout == Layout::view ? count * typical_text : 0;
  for (const Array& child : array.children) total += measure(child, 0, child.length);
  return array.children.empty() ? total : scaled(total, count, array.length);
}

/// What the rows take beyond their validity bits and one slot each.
std::size_t measure_content(const Array& array, std::size_t first, std::size_t count) {
  const auto& children = array.children;
  const auto width = static_cast<std::size_t>(array.type->width);
  std::size_t total = 0;
  if (array.location == Location::device) return guess_content(array, count);
  switch (array.type->layout) {
    case Layout::null:
    case Layout::fixed: return 0;
    case Layout::bits: return ceil_div(count, 8);
    case Layout::bytes: return offset_at(array, first + count) - offset_at(array, first);
    case Layout::view:
      return sampled(array, first, count, [&](std::size_t row) {
        const std::size_t size = load<BytesView>(array.buffers[1], array.offset + row).size;
        return size > BytesView::most_inline ? size : 0;
      });
    case Layout::list: {
      const std::size_t end = std::min(offset_at(array, first + count), children[0].length);
      const std::size_t begin = std::min(offset_at(array, first), end);
      return measure(children[0], begin, end - begin);
    }
    case Layout::list_view:
      total = sampled(array, first, count, [&](auto row) { return list_view_size(array, row); });
      return count * width + average_rows(children[0], total);
    case Layout::fixed_list:
      return measure(children[0], (array.offset + first) * width, count * width);
    case Layout::sparse_union: total = count; [[fallthrough]];
    case Layout::structure:
      for (const Array& child : children) total += measure(child, array.offset + first, count);
      return total;
    case Layout::dense_union: {
      std::size_t rows = 0;
      for (const Array& child : children) {
        total += measure(child, 0, child.length);
        rows += child.length;
      }
      return 5 * count + scaled(total, count, rows);
    }
    case Layout::run_end: {
      const std::size_t run = run_at(array, first);
      const std::size_t runs = std::max(run, run_at(array, first + count - 1)) - run + 1;
      return measure(children[0], run, runs) + measure(children[1], run, runs);
    }
    case Layout::dictionary: return average_rows(children[0], std::min(count, children[0].length));
  }
  return 0;
}

std::size_t measure(const Array& array, std::size_t first, std::size_t count) {
  if (count == 0) return 0;
  const int slot = array.type->layout == Layout::fixed_list ? 0 : array.type->width;
  return (validity_of(array) ? ceil_div(count, 8) : 0) + count * static_cast<std::size_t>(slot) +
         measure_content(array, first, count);
}

}  // namespace

std::size_t footprint(const Array& array) { return measure(array, 0, array.length); }

std::size_t footprint(const Batch& batch) {
  std::size_t total = 0;
  for (const Array& column : batch.columns) total += footprint(column);
  return total;
}

std::size_t footprint(const Table& table) {
  std::size_t total = 0;
  for (const Batch& batch : table.batches) total += footprint(batch);
  return total;
}

}  // namespace rabbet
