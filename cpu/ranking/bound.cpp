#include "cpu/ranking/bound.hpp"

#include <algorithm>

#include "cpu/keys/columns.hpp"
#include "cpu/parallel.hpp"
#include "cpu/simd/dispatch.hpp"
#include "kernels/comparison.hpp"

namespace rabbet::cpu {
namespace {

template <class SignOf>
void mark_by_sign(const Values& values, Comparison op, std::uint8_t* __restrict marks,
                  SignOf sign_of) {
  std::uint8_t passed[block_rows];
  const std::size_t size = values.size;
  for (std::size_t i = 0; i < size; ++i) passed[i] = holds(op, sign_of(i)) ? 1 : 0;
  if (const std::uint8_t* status = values.status) {
    for (std::size_t i = 0; i < size; ++i) passed[i] &= ~status[i];
  }
  for (std::size_t i = 0; i < size; ++i) marks[i] |= passed[i];
}

}  // namespace

Bound::Bound(const SimdTable& simd, const ColumnReader& reader, RowId row)
    : simd_(simd), domain_(reader.domain()) {
  Values values;
  reader.read(row, 1, values);
  status_ = values.status_at(0);
  for (int w = 0; w < domain_.words; ++w) words_[w] = values.words[w][0];
  if (domain_.kind == Domain::Kind::text) text_ = values.texts[0];
}

void Bound::mark(const Values& values, Comparison op, std::uint8_t* marks) const {
  if (domain_.kind == Domain::Kind::text) {
    return mark_by_sign(values, op, marks, [texts = values.texts, bound = text_](std::size_t i) {
      return compare_text(texts[i], bound);
    });
  }
  int first = 0;  // The words before this one are the bound's in every row.
  for (; first + 1 < domain_.words; ++first) {
    const WordRange range = simd_.range(values.words[first], values.status, values.size);
    if (range.min < words_[first] || range.max > words_[first]) break;
  }
  if (first + 1 == domain_.words) return mark_by_last_word(values, op, marks);
  mark_by_sign(values, op, marks, [&](std::size_t i) {
    int w = first;
    while (w < domain_.words && values.words[w][i] == words_[w]) ++w;
    return w < domain_.words ? three_way(values.words[w][i], words_[w]) : sign_of_tie();
  });
}

// The words that pass are one interval, which for `!=` wraps from the greatest to the least.
void Bound::mark_by_last_word(const Values& values, Comparison op, std::uint8_t* marks) const {
  const int last = domain_.words - 1;
  const Int128 bound = words_[last];
  const bool lower = holds(op, -1), higher = holds(op, 1);
  const Int128 gap = holds(op, sign_of_tie()) ? 0 : 1;
  const Int128 low = lower && !higher ? least_word : bound + gap;
  const Int128 high = higher && !lower ? greatest_word
                      : higher         ? bound + (Int128{1} << 64) - 1
                                       : bound - gap;
  if (low > high) return;
  simd_.values.mark_within(values.words[last], values.status, values.size, static_cast<Word>(low),
                           static_cast<std::uint64_t>(high - low), marks);
}

void mark_comparison(const Context& context, const Column& values, Comparison op,
                     const Array& bound, const Mask& out) {
  const SimdTable& simd = simd_table(context);
  const ColumnReader reader(values, simd);
  // It is the one bound that changes domain, not every value.
  const Bound converted(simd, ColumnReader(bound, reader.domain()), 0);
  if (converted.is_null()) return;
  parallel_ranges(context, out.size(), 4 * morsel_rows, [&](std::size_t start, std::size_t rows) {
    Values block;
    for_each_block(start, rows, [&](std::size_t first, std::size_t count) {
      reader.read(first, count, block);
      converted.mark(block, op, &out[first]);
    });
  });
}

}  // namespace rabbet::cpu
