#include "cpu/keys/order_codec.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "cpu/keys/codec.hpp"

namespace rabbet::cpu {
namespace {

Word text_word(std::uint64_t leading, int bytes) {
  return unsigned_word(bytes == 0 ? 0 : leading >> (64 - 8 * bytes));
}

/// Gives each text two words: its bytes after the prefix, and its length. One that lacks the prefix
/// gets words beyond those of any that has it.
void texts_to_words(const std::string& prefix, int bytes, Values& values) {
  // The texts lie over the storage of the first two words.
  Word* leading = values.word_storage[2];
  Word* lengths = values.word_storage[3];
  const std::size_t skip = prefix.size();
  for (std::size_t i = 0; i < values.size; ++i) {
    const Text text = values.texts[i];
    if (text.size >= skip && same_bytes(text.data, prefix.data(), skip)) {
      leading[i] = text_word(leading_bytes({text.data + skip, text.size - skip}), bytes);
      lengths[i] = static_cast<Word>(text.size);
    } else {
      const bool less = compare_text(text, {prefix.data(), skip}) < 0;
      leading[i] = lengths[i] = less ? least_word : greatest_word;
    }
  }
  values.words[0] = leading;
  values.words[1] = lengths;
}

int bits_for(std::uint64_t span, bool with_null) {
  if (with_null && span == ~std::uint64_t{0}) return 65;
  return static_cast<int>(std::bit_width(span + (with_null ? 1 : 0)));
}

/// A NULL's key is never `exact` against the codes of a column without NULLs.
void take_words(OrderedBlock& out) {
  const Values& values = out.values;
  out.codes = values.words[0];
  out.places = nullptr;
  if (values.status == nullptr) return;
  for (std::size_t i = 0; i < values.size; ++i) {
    const bool null = values.status[i] == null_value;
    out.code_storage[i] = null ? greatest_word : values.words[0][i];
    out.place_storage[i] = null ? std::uint8_t{above} : values.status[i];
  }
  out.codes = out.code_storage;
  out.places = out.place_storage;
}

}  // namespace

OrderCodec::OrderCodec(const Context& context, const KeyColumns& keys,
                       std::span<const ColumnOrder> orders)
    : key_columns_(keys.readers.size()) {
  plain_ = key_columns_ == 1 && keys.readers[0].domain().words == 1 && !orders[0].descending &&
           std::ranges::none_of(keys.columns[0].chunks, may_have_nulls);
  if (plain_) {
    whole_columns_ = 1;
    return;
  }
  const std::vector<ColumnRange> ranges = measure_ranges(context, keys);
  int free_bits = 64;
  for (std::size_t c = 0; c < key_columns_; ++c, ++whole_columns_) {
    if (!add_column(keys.readers[c].domain(), orders[c], ranges[c], free_bits)) break;
  }
}

bool OrderCodec::add_column(Domain domain, ColumnOrder order, const ColumnRange& range,
                            int& free_bits) {
  ColumnDigits& column = columns_.emplace_back(ColumnDigits{domain, order.descending});
  std::vector<WordRange> words(range.words, range.words + domain.words);
  bool whole = true;
  if (domain.kind == Domain::Kind::text) {
    if (range.prefix) column.prefix.assign(range.prefix->data, range.prefix->size);
    const Word rest = std::max<Word>(range.words[0].max, 0) - std::ssize(column.prefix);
    column.text_bytes = static_cast<int>(std::min<Word>(rest, 8));
    words = {{least_word, text_word(~std::uint64_t{0}, column.text_bytes)}};
    whole = rest <= 8;
    if (whole) words.push_back(range.words[0]);
  }
  for (WordRange word : words) {
    if (word.min > word.max) word = {0, 0};
    if (order.descending) word = {~word.max, ~word.min};
    const bool with_null = range.has_nulls && column.digits.empty();
    const bool fits = bits_for(word.span(), with_null) <= free_bits;
    if (!fits && free_bits < 2) return false;
    OrderedDigit digit{word.min, word.max};
    while (bits_for(word.span() >> digit.dropped, with_null) > free_bits) ++digit.dropped;
    free_bits = fits ? free_bits - bits_for(word.span(), with_null) : 0;
    digit.unit = free_bits == 64 ? 0 : std::uint64_t{1} << free_bits;
    if (with_null && order.nulls_first) digit.first = 1;
    if (with_null && !order.nulls_first) digit.null_digit = (word.span() >> digit.dropped) + 1;
    if (!range.has_nulls) digit.null_place = order.nulls_first ? below : above;
    column.digits.push_back(digit);
    if (!fits) return false;
  }
  return whole;
}

void OrderCodec::append(const ColumnDigits& column, OrderedBlock& out) {
  Values& values = out.values;
  const bool text = column.domain.kind == Domain::Kind::text;
  if (text) texts_to_words(column.prefix, column.text_bytes, values);
  auto* codes = reinterpret_cast<std::uint64_t*>(out.code_storage);
  const Word flip = column.descending ? -1 : 0;
  for (std::size_t d = 0; d < column.digits.size(); ++d) {
    const OrderedDigit digit = column.digits[d];
    const Word* words = values.words[d];
    // A value that lies between two of this domain's has the leading words of its neighbour.
    const bool last = std::cmp_equal(d + 1, column.domain.words);
    const std::uint8_t statuses[] = {exact, null_value,
                                     !last               ? exact
                                     : column.descending ? above
                                                         : below,
                                     !last               ? exact
                                     : column.descending ? below
                                                         : above};
    for (std::size_t i = 0, size = values.size; i < size; ++i) {
      digit.append(words[i] ^ flip, statuses[values.status_at(i)], codes[i], out.place_storage[i]);
    }
  }
}

void OrderCodec::encode(std::size_t columns, std::size_t count, Status past,
                        FunctionRef<void(std::size_t, Values&)> read, OrderedBlock& out) const {
  if (plain_) {
    read(0, out.values);
    return take_words(out);
  }
  std::fill_n(out.code_storage, count, least_word);  // Adding to this makes a code signed.
  std::fill_n(out.place_storage, count, exact);
  out.codes = out.code_storage;
  out.places = out.place_storage;
  for (std::size_t c = 0; c < std::min(columns, columns_.size()); ++c) {
    read(c, out.values);
    append(columns_[c], out);
  }
  if (columns == key_columns_ || !decides(columns)) return;
  const std::uint64_t rest = past == above ? columns_[columns - 1].digits.back().unit - 1 : 0;
  for (std::size_t i = 0; i < count; ++i) {
    if (out.place_storage[i] != exact) continue;
    out.code_storage[i] = static_cast<Word>(static_cast<std::uint64_t>(out.codes[i]) + rest);
    out.place_storage[i] = past;
  }
}

}  // namespace rabbet::cpu
