#include "cpu/ranking/digits.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace rabbet::cpu {

void read_text_digits(const Values& values, std::size_t from, std::uint64_t* __restrict out) {
  const Text* texts = values.texts;
  const std::size_t size = values.size;
  if (values.slack < from + 8) {
    for (std::size_t i = 0; i < size; ++i)
      out[i] = text_digit(texts[i], std::min(from, texts[i].size));
    return;
  }
  // With bytes to spare after each text, one load serves every length.
  static constexpr auto kept = [] {
    std::array<std::uint64_t, 9> masks{};
    for (std::size_t rest = 1; rest < masks.size(); ++rest)
      masks[rest] = ~(~std::uint64_t{0} >> (8 * std::min(rest, text_digit_bytes)));
    return masks;
  }();
  for (std::size_t i = 0; i < size; ++i) {
    const std::size_t rest = std::min<std::size_t>(texts[i].size - from, 8);
    out[i] =
        (__builtin_bswap64(load<std::uint64_t>(texts[i].data + from)) & kept[rest]) | (rest + 1);
  }
}

SortDigits::SortDigits(std::size_t rows, std::vector<Column> keys,
                       const std::vector<bool>& descending)
    : keys_(rows, std::move(keys)) {
  for (const bool down : descending) flips_.push_back(down ? last_digit : 0);
}

// NULL has the last digit at every step. A number may too, so one more step parts those two.
SortDigits::Level SortDigits::after(Level level, std::uint64_t digit) const {
  const Domain domain = keys_.readers[level.column].domain();
  const bool is_last = digit == last_digit;
  const bool more = domain.kind == Domain::Kind::text
                        ? !is_last && text_continues(digit ^ flips_[level.column])
                        : level.step + (is_last ? 0 : 1) < static_cast<std::size_t>(domain.words);
  return more ? Level{level.column, level.step + 1} : Level{level.column + 1, 0};
}

void SortDigits::read(Level level, std::size_t first, std::size_t count, std::uint64_t* out) const {
  Values values;
  keys_.readers[level.column].read(first, count, values);
  convert(level, values, out);
}

void SortDigits::read(Level level, std::span<const RowId> rows, std::uint64_t* out) const {
  Values values;
  keys_.readers[level.column].read(rows, values);
  convert(level, values, out);
}

void SortDigits::convert(Level level, const Values& values, std::uint64_t* __restrict out) const {
  const Domain domain = keys_.readers[level.column].domain();
  const std::uint64_t flip = flips_[level.column];
  const std::size_t size = values.size;
  if (domain.kind == Domain::Kind::text) {
    read_text_digits(values, level.step * text_digit_bytes, out);
    for (std::size_t i = 0; i < size; ++i) out[i] ^= flip;
  } else if (level.step < static_cast<std::size_t>(domain.words)) {
    const Word* words = values.words[level.step];
    for (std::size_t i = 0; i < size; ++i)
      out[i] = static_cast<std::uint64_t>(words[i] ^ least_word) ^ flip;
  } else {
    std::fill_n(out, size, 0);
  }
  if (const std::uint8_t* status = values.status) {
    for (std::size_t i = 0; i < size; ++i) out[i] |= -std::uint64_t{status[i]};
  }
}

}  // namespace rabbet::cpu
