#include "cpu/keys/codec.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <mutex>

#include "cpu/parallel.hpp"
#include "cpu/simd/dispatch.hpp"
#include "kernels/hash.hpp"

namespace rabbet::cpu {
namespace {

/// For each count of bytes up to 16, the bits of two words that hold them.
constexpr auto leading_bytes = [] {
  std::array<ShortText, 17> masks{};
  for (std::size_t size = 1; size < masks.size(); ++size) {
    masks[size] = masks[size - 1];
    (size <= 8 ? masks[size].low : masks[size].high) |= std::uint64_t{0xFF} << (size - 1) % 8 * 8;
  }
  return masks;
}();

/// Like `load_short_text` without its branches, where 16 bytes may be read.
ShortText load_masked(const char* data, ShortText mask) {
  return {load<std::uint64_t>(data) & mask.low, load<std::uint64_t>(data, 1) & mask.high};
}

/// Replaces texts by the three words of `ColumnLayout`. One that lacks the prefix, or is too long,
/// gets a length that no text has.
void split_texts(const std::string& prefix, Values& values) {
  // The texts lie over the storage of the first two words, so the lengths wait elsewhere.
  Word lengths[block_rows];
  Word* low = values.word_storage[2];
  Word* high = values.word_storage[3];
  const char* start = prefix.data();
  const std::size_t skip = prefix.size();
  const auto split = [&](auto has_prefix, auto load_rest) {
    for (std::size_t i = 0, size = values.size; i < size; ++i) {
      const Text text = values.texts[i];
      const std::size_t rest = text.size - skip;
      const bool fits = has_prefix(text) & (rest <= 16);
      const ShortText words = load_rest(text.data, rest & -std::size_t{fits});
      lengths[i] = static_cast<Word>(text.size) | (Word{fits} - 1);
      low[i] = static_cast<Word>(words.low);
      high[i] = static_cast<Word>(words.high);
    }
  };
  const auto starts_so = [=](Text text) {
    return text.size >= skip && same_bytes(text.data, start, skip);
  };
  const auto load_beyond = [=](const char* data, std::size_t rest) {
    __builtin_prefetch(data + 2048);
    return load_masked(data + skip, leading_bytes[rest]);
  };
  if (values.slack < skip + 16) {
    split(starts_so, [=](const char* data, std::size_t rest) {
      return rest == 0 ? ShortText{} : load_short_text({data + skip, rest});
    });
  } else if (skip > 16) {
    split(starts_so, load_beyond);
  } else {
    const auto starts_masked = [wanted = load_short_text({start, skip}),
                                mask = leading_bytes[skip]](Text text) {
      const ShortText found = load_masked(text.data, mask);
      return ((found.low ^ wanted.low) | (found.high ^ wanted.high)) == 0;
    };
    split(starts_masked, load_beyond);
  }
  std::copy_n(lengths, values.size, values.word_storage[0]);
  values.words[1] = low;
  values.words[2] = high;
}

bool pack_column(const SimdTable& simd, Domain domain, const ColumnLayout& layout, CodeBlock& out) {
  Values& values = out.values;
  const bool is_text = domain.kind == Domain::Kind::text;
  if (is_text) split_texts(layout.prefix, values);
  bool any_rejected = false;
  for (std::size_t d = 0; d < layout.digits.size(); ++d) {
    const auto& [field, word] = layout.digits[d];
    // A word that no build text reaches is zero in every text whose length was accepted.
    if (is_text && d > 0 && field.span == 0 && field.null_digit == 0) continue;
    any_rejected |= simd.pack(field, values.words[d], values.status, values.size,
                              out.code_storage[word], out.rejected_storage);
  }
  return any_rejected;
}

bool hash_column(Domain domain, bool nulls_equal, CodeBlock& out) {
  const Values& values = out.values;
  hash_values(domain, values, out.code_storage[0]);
  if (values.status == nullptr) return false;
  const std::uint8_t last_accepted = nulls_equal ? null_value : exact;
  for (std::size_t i = 0, size = values.size; i < size; ++i) {
    out.rejected_storage[i] |= values.status[i] > last_accepted ? 1 : 0;
  }
  return true;
}

/// Two numbers that need two words anyway can each be one of them as it is.
bool needs_no_packing(const KeyLayout& layout) {
  return layout.words == 2 && layout.columns.size() == 2 &&
         std::ranges::all_of(layout.columns, [](const ColumnLayout& column) {
           return column.digits.size() == 1 && !column.digits[0].field.null_allowed;
         });
}

void pair_up(std::span<const ColumnReader> readers, std::size_t first, std::size_t count,
             CodeBlock& out) {
  out.codes.size = count;
  out.rejected = nullptr;
  Values& values = out.values;
  for (std::size_t c = 0; c < 2; ++c) {
    readers[c].read(first, count, values);
    out.codes.words[c] = reinterpret_cast<const std::uint64_t*>(values.words[0]);
    if (c == 0 && values.words[0] == values.word_storage[0]) {
      std::copy_n(out.codes.words[0], count, out.code_storage[0]);
      out.codes.words[0] = out.code_storage[0];
    }
    if (values.status == nullptr) continue;
    if (out.rejected == nullptr) std::fill_n(out.rejected_storage, count, 0);
    std::transform(values.status, values.status + count, out.rejected_storage, out.rejected_storage,
                   std::bit_or<>());
    out.rejected = out.rejected_storage;
  }
}

}  // namespace

std::vector<ColumnRange> measure_ranges(const Context& context, const KeyColumns& keys) {
  const SimdTable& simd = simd_table(context);
  std::vector<ColumnRange> ranges(keys.readers.size());
  std::mutex mutex;
  parallel_ranges(context, keys.rows, morsel_rows, [&](std::size_t start, std::size_t rows) {
    Values values;
    for (std::size_t c = 0; c < ranges.size(); ++c) {
      ColumnRange range;
      for_each_block(start, rows, [&](std::size_t first, std::size_t count) {
        keys.readers[c].read(first, count, values);
        widen_range(simd, keys.readers[c].domain(), values, range);
      });
      const std::lock_guard lock(mutex);
      ranges[c].add(range);
    }
  });
  return ranges;
}

KeyCodec::KeyCodec(const Context& context, const KeyColumns& keys, bool nulls_equal, bool need_span)
    : KeyCodecBase({}, nulls_equal) {
  for (const ColumnReader& reader : keys.readers) domains_.push_back(reader.domain());
  const bool null_is_a_key = nulls_equal && !keys.columns.empty() &&
                             std::ranges::any_of(keys.columns[0].chunks, may_have_nulls);
  if (need_span || !is_plain(domains_, null_is_a_key))
    layout_ = choose_layout(domains_, measure_ranges(context, keys), nulls_equal);
}

std::vector<ColumnReader> KeyCodec::readers(const Batch& keys) const {
  std::vector<ColumnReader> readers;
  readers.reserve(domains_.size());
  for (std::size_t c = 0; c < domains_.size(); ++c)
    readers.emplace_back(keys.columns[c], domains_[c]);
  return readers;
}

void KeyCodec::encode(const SimdTable& simd, std::span<const ColumnReader> readers,
                      std::size_t first, std::size_t count, CodeBlock& out) const {
  if (layout_.form == KeyLayout::Form::plain) {
    readers[0].read(first, count, out.values);
    out.codes = {{reinterpret_cast<const std::uint64_t*>(out.values.words[0])}, count};
    out.rejected = out.values.status;
    return;
  }
  if (needs_no_packing(layout_)) return pair_up(readers, first, count, out);
  out.codes = {{out.code_storage[0], out.code_storage[1]}, count};
  std::fill_n(out.code_storage[0], count, first_code());
  if (layout_.words == 2) std::fill_n(out.code_storage[1], count, 0);
  std::fill_n(out.rejected_storage, count, 0);
  bool any_rejected = false;
  for (std::size_t c = 0; c < readers.size(); ++c) {
    readers[c].read(first, count, out.values);
    any_rejected |= hashed() ? hash_column(domains_[c], nulls_equal_, out)
                             : pack_column(simd, domains_[c], layout_.columns[c], out);
  }
  out.rejected = any_rejected ? out.rejected_storage : nullptr;
}

void widen_range(const SimdTable& simd, Domain domain, const Values& values, ColumnRange& range) {
  auto& [has_nulls, words, prefix] = range;
  if (values.status != nullptr && !has_nulls) {
    has_nulls = std::count(values.status, values.status + values.size, null_value) > 0;
  }
  for (int w = 0; w < domain.words; ++w) {
    words[w].add(simd.range(values.words[w], values.status, values.size));
  }
  if (domain.kind != Domain::Kind::text) return;
  for (std::size_t i = 0; i < values.size; ++i) {
    if (values.status_at(i) != exact) continue;
    const Text text = values.texts[i];
    words[0].add({static_cast<Word>(text.size), static_cast<Word>(text.size)});
    if (!prefix) prefix = text;
    if (text.size < prefix->size || !same_bytes(text.data, prefix->data, prefix->size)) {
      prefix->size = shared_prefix(*prefix, text);
    }
  }
}

void hash_values(Domain domain, const Values& values, std::uint64_t* __restrict hashes) {
  const std::size_t size = values.size;
  if (domain.kind == Domain::Kind::text) {
    for (std::size_t i = 0; i < size; ++i) hashes[i] = hash_text(hashes[i], values.texts[i]);
  }
  for (int w = 0; w < domain.words; ++w) {
    for (std::size_t i = 0; i < size; ++i) {
      const Word word = values.status_at(i) == exact ? values.words[w][i] : 0;
      hashes[i] = hash_word(hashes[i], static_cast<std::uint64_t>(word));
    }
  }
  for (std::size_t i = 0; values.status != nullptr && i < size; ++i) {
    hashes[i] = values.status[i] == exact ? hashes[i] : mix(~hashes[i]);
  }
}

}  // namespace rabbet::cpu
