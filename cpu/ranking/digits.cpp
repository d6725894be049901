#include "cpu/ranking/digits.hpp"

#include <algorithm>
#include <utility>

namespace rabbet::cpu {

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
    for (std::size_t i = 0; i < size; ++i)
      out[i] = text_digit(values.texts[i], level.step * text_digit_bytes) ^ flip;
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
