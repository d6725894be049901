#include "core/key_layout.hpp"

#include <algorithm>

namespace rabbet {
namespace {

constexpr std::uint64_t full_span = ~std::uint64_t{0};

PackedField field_of(WordRange range) {
  return {.min = range.min > range.max ? 0 : static_cast<std::uint64_t>(range.min),
          .span = range.span()};
}

PackedField field_of_bytes(std::size_t bytes) {
  return {.span = bytes >= 8 ? full_span : (std::uint64_t{1} << (8 * bytes)) - 1};
}

/// Absent if the column's values are too long.
std::optional<ColumnLayout> column_layout(Domain domain, const ColumnRange& range) {
  ColumnLayout layout;
  for (int w = 0; w < domain.words; ++w) layout.digits.push_back({field_of(range.words[w])});
  if (domain.kind != Domain::Kind::text) return layout;

  const Text prefix = range.prefix.value_or(Text{"", 0});
  const auto rest = static_cast<std::size_t>(std::max<Word>(range.words[0].max, 0)) - prefix.size;
  if (rest > 16) return std::nullopt;
  layout.prefix.assign(prefix.data, prefix.size);
  layout.digits = {{field_of(range.words[0])},
                   {field_of_bytes(rest)},
                   {field_of_bytes(rest - std::min<std::size_t>(rest, 8))}};
  return layout;
}

/// Gives NULL a value of its own in one digit. False if every digit is full.
bool make_room_for_null(ColumnLayout& layout) {
  const auto roomy = std::ranges::find_if(
      layout.digits, [](const auto& digit) { return digit.field.span != full_span; });
  if (roomy == layout.digits.end()) return false;
  roomy->field.null_digit = roomy->field.span + 1;
  for (auto& digit : layout.digits) digit.field.null_allowed = true;
  return true;
}

/// Puts each digit in the first word of the code that has room. False if one fits neither.
bool place_digits(KeyLayout& layout) {
  constexpr UInt128 word_values = UInt128{1} << 64;
  UInt128 used[2] = {1, 1};
  for (ColumnLayout& column : layout.columns) {
    for (auto& [field, word] : column.digits) {
      const UInt128 radix = UInt128{std::max(field.span, field.null_digit)} + 1;
      word = radix <= word_values / used[0] ? 0 : 1;
      if (radix > word_values / used[word]) return false;
      field.stride = static_cast<std::uint64_t>(used[word]);  // Wraps only for a digit always 0.
      used[word] *= radix;
    }
  }
  layout.words = used[1] == 1 ? 1 : 2;
  if (layout.words == 1) layout.span = static_cast<std::uint64_t>(used[0] - 1);
  return true;
}

}  // namespace

void ColumnRange::add(const ColumnRange& other) {
  has_nulls |= other.has_nulls;
  for (int w = 0; w < most_words; ++w) words[w].add(other.words[w]);
  if (!prefix) prefix = other.prefix;
  if (prefix && other.prefix) prefix->size = shared_prefix(*prefix, *other.prefix);
}

KeyLayout choose_layout(std::span<const Domain> domains, std::span<const ColumnRange> ranges,
                        bool nulls_equal) {
  if (is_plain(domains, nulls_equal && std::ranges::any_of(ranges, &ColumnRange::has_nulls))) {
    const PackedField field = field_of(ranges[0].words[0]);
    return {.min = field.min, .span = field.span};
  }
  const KeyLayout hashed{.form = KeyLayout::Form::hashed};
  KeyLayout layout{.form = KeyLayout::Form::packed};
  for (std::size_t c = 0; c < domains.size(); ++c) {
    auto column = column_layout(domains[c], ranges[c]);
    if (!column) return hashed;
    if (nulls_equal && ranges[c].has_nulls && !make_room_for_null(*column)) return hashed;
    layout.columns.push_back(std::move(*column));
  }
  return place_digits(layout) ? layout : hashed;
}

}  // namespace rabbet
