#include "cpu/ranking/bound.hpp"

#include <algorithm>

#include "cpu/keys/columns.hpp"
#include "cpu/parallel.hpp"
#include "cpu/ranking/digits.hpp"
#include "cpu/simd/dispatch.hpp"
#include "kernels/comparison.hpp"

namespace rabbet::cpu {
namespace {

/// A prefix that every text of a block shares with `other`, unless it is too short to be of use.
std::size_t common_prefix(const Values& values, Text other) {
  const auto narrow = [&](std::size_t i) {
    if (values.status_at(i) == exact) other.size = shared_prefix(values.texts[i], other);
  };
  for (std::size_t i = 0; i < values.size; i += block_rows / 8) narrow(i);
  const Text* texts = values.texts;
  for (std::size_t i = 0, size = values.size; i < size && other.size >= 8;) {
    // Two loads at each end cover 32 bytes without a loop.
    const std::size_t last = other.size - 8, second = std::min<std::size_t>(8, last),
                      third = last - second;
    const auto differs = [&](const char* data, std::size_t at) {
      return load<std::uint64_t>(data + at) ^ load<std::uint64_t>(other.data + at);
    };
    for (; i < size && texts[i].size >= other.size; ++i) {
      const char* data = texts[i].data;
      __builtin_prefetch(data + 2048);
      std::uint64_t differ =
          differs(data, 0) | differs(data, second) | differs(data, third) | differs(data, last);
      for (std::size_t at = 16; at < third; at += 8) differ |= differs(data, at);
      if (differ != 0) break;
    }
    if (i < size) narrow(i++);
  }
  return other.size >= 8 ? other.size : 0;
}

void mark_rows(const ColumnReader& reader, const Bound& bound, Comparison op, std::size_t start,
               std::span<std::uint8_t> marks) {
  Values values;
  for_each_block(0, marks.size(), [&](std::size_t first, std::size_t count) {
    reader.read(start + first, count, values);
    bound.mark(values, op, &marks[first]);
  });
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
  if (domain_.kind == Domain::Kind::text) return mark_texts(values, op, marks);
  int first = 0;  // The words before this one are the bound's in every row.
  for (; first + 1 < domain_.words; ++first) {
    const WordRange range = simd_.range(values.words[first], values.status, values.size);
    if (range.min < words_[first] || range.max > words_[first]) break;
  }
  if (first + 1 == domain_.words) return mark_by_last_word(values, op, marks);
  for (std::size_t i = 0; i < values.size; ++i) {
    int w = first;
    while (w < domain_.words && values.words[w][i] == words_[w]) ++w;
    const int sign = w < domain_.words ? three_way(values.words[w][i], words_[w]) : sign_of_tie();
    marks[i] |= values.status_at(i) == exact && holds(op, sign);
  }
}

// One digit settles most rows: the first after what they all share with the bound.
void Bound::mark_texts(const Values& values, Comparison op, std::uint8_t* marks) const {
  const std::size_t from = common_prefix(values, text_);
  const std::uint64_t wanted = text_digit(text_, from);
  Word digits[block_rows];
  read_text_digits(values, from, reinterpret_cast<std::uint64_t*>(digits));
  const bool settled = !text_continues(wanted);

  // No digit is all zeros or all ones.
  const auto mark_digits = [&](std::uint64_t low, std::uint64_t high) {
    simd_.values.mark_within(digits, values.status, values.size, static_cast<Word>(low), high - low,
                             marks);
  };
  if (holds(op, -1)) mark_digits(0, wanted - 1);
  if (holds(op, 1)) mark_digits(wanted + 1, ~std::uint64_t{0});
  if (settled) return holds(op, 0) ? mark_digits(wanted, wanted) : void();
  RowId ties[block_rows + position_slack];
  const std::size_t count =
      simd_.values.select_word(digits, values.size, static_cast<Word>(wanted), ties);
  for (const RowId i : std::span(ties, count))
    marks[i] |= values.status_at(i) == exact && holds(op, compare_text(values.texts[i], text_));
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

void ColumnScanner::mark(const Context& context, const Bound& bound, Comparison op,
                         std::size_t first, std::span<std::uint8_t> marks) const {
  if (!coded()) return mark_rows(reader_, bound, op, first, marks);
  for (std::size_t done = 0, count = 0; done < marks.size(); done += count) {
    const auto [chunk, row] = locator_.locate(first + done);
    const Array& array = column_.chunks[chunk];
    count = std::min(marks.size() - done, array.length - row);
    if (array.children[0].length < count / 2) {
      mark_codes(context, bound, op, array.slice(row, count), &marks[done]);
    } else {
      mark_rows(reader_, bound, op, first + done, marks.subspan(done, count));
    }
  }
}

void ColumnScanner::mark_codes(const Context& context, const Bound& bound, Comparison op,
                               const Array& array, std::uint8_t* __restrict marks) const {
  const std::size_t size = array.children[0].length;
  const auto table = context.allocate<std::uint8_t>(size + 1);
  std::ranges::fill(table, 0);
  mark_rows(ColumnReader(array.children[0]), bound, op, 0, {table.data(), size});
  const std::uint8_t* passes = table.data();
  const Column codes(
      Array{make_type(array.type->format), array.length, array.offset, array.buffers});
  const ColumnReader reader(codes, simd_);
  const Word zero = reader.domain().kind == Domain::Kind::unsigned64 ? unsigned_word(0) : 0;
  Values values;
  for_each_block(0, array.length, [&](std::size_t first, std::size_t count) {
    reader.read(first, count, values);
    const Word* words = values.words[0];
    const WordRange range = simd_.range(words, values.status, count);
    if (range.min <= range.max && (range.min < zero || range.max >= zero + static_cast<Word>(size)))
      throw_bad_code(size);
    std::uint8_t* __restrict out = marks + first;
    if (const std::uint8_t* status = values.status) {
      for (std::size_t i = 0; i < count; ++i)
        out[i] |= passes[(words[i] ^ zero) & (Word{status[i]} - 1)] & ~status[i];
    } else {
#pragma GCC unroll 4
      for (std::size_t i = 0, flip = zero; i < count; ++i) out[i] |= passes[words[i] ^ flip];
    }
  });
}

void mark_comparison(const Context& context, const Column& values, Comparison op,
                     const Array& bound, const Mask& out) {
  const SimdTable& simd = simd_table(context);
  const ColumnScanner scanner(simd, values);
  // It is the one bound that changes domain, not every value.
  const Bound converted(simd, ColumnReader(bound, scanner.reader().domain()), 0);
  if (converted.is_null()) return;
  parallel_ranges(context, out.size(), 4 * morsel_rows, [&](std::size_t first, std::size_t count) {
    scanner.mark(context, converted, op, first, {&out[first], count});
  });
}

}  // namespace rabbet::cpu
