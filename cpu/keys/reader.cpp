#include "cpu/keys/reader.hpp"

#include <algorithm>
#include <cstring>
#include <string>
#include <type_traits>

#include "core/codes.hpp"
#include "core/domain.hpp"
#include "core/layout.hpp"
#include "core/types.hpp"
#include "cpu/unpack_bits.hpp"
#include "kernels/conversion.hpp"
#include "kernels/half.hpp"
#include "rabbet/error.hpp"

namespace rabbet::cpu {
namespace {

/// Consecutive values of an array that is not encoded.
struct Run {
  const Array& array;
  std::size_t first, count;

  template <class Read, class Skip>
  void each(Read read, Skip /*skip*/) const {
    const void* const* buffers = array.buffers.data();
    const void* values = buffers[1];
    for (std::size_t i = 0, n = count, at = array.offset + first; i < n; ++i) {
      read(i, values, buffers, at + i);
    }
  }
};

constexpr std::uint64_t no_pick = ~std::uint64_t{0};

/// Any values of one array that is not encoded.
struct Picks {
  const Array& array;
  std::span<const std::uint64_t> positions;  ///< With the array's offset.

  template <class Read, class Skip>
  void each(Read read, Skip /*skip*/) const {
    const void* const* buffers = array.buffers.data();
    const void* values = buffers[1];
    const std::uint64_t* at = positions.data();
    for (std::size_t i = 0, n = positions.size(); i < n; ++i) read(i, values, buffers, at[i]);
  }
};

/// Values anywhere. A null array stands for NULL.
struct Places {
  const Array* arrays[block_rows];
  std::size_t rows[block_rows];
  std::size_t count;

  template <class Read, class Skip>
  void each(Read read, Skip skip) const {
    for (std::size_t i = 0; i < count; ++i) {
      if (const Array* array = arrays[i]) {
        read(i, array->buffers[1], array->buffers.data(), array->offset + rows[i]);
      } else {
        skip(i);
      }
    }
  }
};

using Buffers = const void* const*;

template <class T, class Source, class F>
void read_words(const Source& source, Word* __restrict out, F to_word) {
  source.each([&](std::size_t i, const void* values, Buffers,
                  std::size_t at) { out[i] = to_word(load<T>(values, at)); },
              [&](std::size_t i) { out[i] = 0; });
}

template <class Signed, class Source>
void read_integers(const Type& type, const Source& source, Word* out) {
  const auto widen = [](auto value) { return static_cast<Word>(value); };
  if (!is_unsigned_integer(type)) return read_words<Signed>(source, out, widen);
  if constexpr (sizeof(Signed) == 8)
    return read_words<std::uint64_t>(source, out, [](auto value) { return unsigned_word(value); });
  read_words<std::make_unsigned_t<Signed>>(source, out, widen);
}

template <int Count, class Source>
void read_wide(const Source& source, Values& out, std::size_t to) {
  source.each(
      [&](std::size_t i, const void* values, Buffers, std::size_t at) {
        Word words[Count];
        wide_words(static_cast<const char*>(values) + at * 8 * Count, Count, words);
        for (int w = 0; w < Count; ++w) out.word_storage[w][to + i] = words[w];
      },
      [&](std::size_t i) {
        for (int w = 0; w < Count; ++w) out.word_storage[w][to + i] = 0;
      });
}

template <class Source>
void read_numbers(const Type& type, const Source& source, Values& values, std::size_t to) {
  Word* out = values.word_storage[0] + to;
  // The function itself would be called through a pointer for each row.
  const auto real = [](double value) { return real_word(value); };
  switch (type.id) {
    case TypeId::boolean:
      return source.each([&](std::size_t i, const void* bits, Buffers,
                             std::size_t at) { out[i] = get_bit(bits, at) ? 1 : 0; },
                         [&](std::size_t i) { out[i] = 0; });
    case TypeId::float16:
      return read_words<std::uint16_t>(
          source, out, [](std::uint16_t half) { return real_word(half_to_double(half)); });
    case TypeId::float32: return read_words<float>(source, out, real);
    case TypeId::float64: return read_words<double>(source, out, real);
    default: break;
  }
  switch (type.width) {
    case 1: return read_integers<std::int8_t>(type, source, out);
    case 2: return read_integers<std::int16_t>(type, source, out);
    case 4: return read_integers<std::int32_t>(type, source, out);
    case 8: return read_integers<std::int64_t>(type, source, out);
    case 16: return read_wide<2>(source, values, to);
    default: return read_wide<4>(source, values, to);
  }
}

template <class Offset>
Text offset_text(const void* offsets, Buffers buffers, std::size_t at) {
  const auto start = static_cast<std::size_t>(load<Offset>(offsets, at));
  return {static_cast<const char*>(buffers[2]) + start, load<Offset>(offsets, at + 1) - start};
}

template <class Source>
void read_texts(const Type& type, const Source& source, Text* __restrict out) {
  const auto read = [&](auto text_at) {
    source.each(
        [&](std::size_t i, const void* values, Buffers buffers, std::size_t at) {
          out[i] = text_at(values, buffers, at);
          if constexpr (!std::is_same_v<Source, Run>) {
            __builtin_prefetch(out[i].data);
            __builtin_prefetch(out[i].data + out[i].size);
          }
        },
        [&](std::size_t i) { out[i] = {}; });
  };
  const auto width = static_cast<std::size_t>(type.width);
  if (type.layout == Layout::fixed) {
    read([&](const void* values, Buffers, std::size_t at) {
      return Text{static_cast<const char*>(values) + at * width, width};
    });
  } else if (type.layout == Layout::view) {
    read([](const void* views, Buffers buffers, std::size_t at) {
      const bool valid = buffers[0] == nullptr || get_bit(buffers[0], at);
      return valid ? view_text(views, buffers + 2, at) : Text{};
    });
  } else if (width == 4) {
    read([](auto... place) { return offset_text<std::int32_t>(place...); });
  } else {
    read([](auto... place) { return offset_text<std::int64_t>(place...); });
  }
}

/// Where a block's status goes, all `exact` if this is its first use.
std::uint8_t* open_status(Values& out) {
  if (out.status == nullptr) std::memset(out.status_storage, exact, out.size);
  out.status = out.status_storage;
  return out.status_storage;
}

bool is_plain(const Type& type) {
  return type.layout != Layout::dictionary && type.layout != Layout::run_end &&
         type.layout != Layout::null;
}

/// Follows dictionaries and runs to the array that holds a row's value. Null if that is NULL.
const Array* decode(const Array* array, std::size_t& row) {
  for (;; array = &array->children.back()) {
    const Type& type = *array->type;
    const std::size_t at = array->offset + row;
    if (type.layout == Layout::null) return nullptr;
    if (type.layout == Layout::run_end) {
      row = run_at(*array, row);
      if (row < array->children.back().length) continue;
      throw ValueError("a key column of type " + to_string(type) + " has more runs than values");
    }
    if (array->buffers[0] != nullptr && !get_bit(array->buffers[0], at)) return nullptr;
    if (type.layout != Layout::dictionary) {
      __builtin_prefetch(static_cast<const char*>(array->buffers[1]) + at * type.width);
      return array;
    }
    row = code_at(*array, row);
  }
}

/// Where a status says NULL, a text is empty.
void empty_null_texts(Values& out, std::size_t to, std::size_t count) {
  const std::uint8_t* status = out.status;
  for (std::size_t i = to; status != nullptr && i < to + count; ++i) {
    out.texts[i].size &= -std::size_t{status[i] == exact};
  }
}

/// Like `read_places` below, for `no_pick` or any rows of a plain array that has some.
void read_picks(Domain own, const Array& array, std::span<std::uint64_t> rows, Values& out,
                std::size_t to) {
  const void* validity = array.buffers[0];
  const auto* values = static_cast<const char*>(array.buffers[1]);
  const std::size_t offset = array.offset, width = static_cast<std::size_t>(array.type->width);
  std::uint8_t nulls[block_rows];
  std::uint8_t any_null = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const bool picked = rows[i] != no_pick;
    const std::size_t at = offset + (rows[i] & -std::uint64_t{picked});
    __builtin_prefetch(values + at * width);
    rows[i] = at;
    any_null |= nulls[i] =
        picked & (validity == nullptr || get_bit(validity, at)) ? exact : null_value;
  }
  if (any_null != 0) std::copy_n(nulls, rows.size(), open_status(out) + to);
  const Picks picks{array, rows};
  if (own.kind != Domain::Kind::text) return read_numbers(*array.type, picks, out, to);
  read_texts(*array.type, picks, out.texts + to);
  empty_null_texts(out, to, rows.size());
}

/// Puts values of the domain `own` at position `to` of the block.
void read_places(Domain own, Places& places, Values& out, std::size_t to) {
  const Type* type = nullptr;
  for (std::size_t i = 0; i < places.count; ++i) {
    const Array*& array = places.arrays[i];
    if (array != nullptr) array = decode(array, places.rows[i]);
    if (array == nullptr) {
      open_status(out)[to + i] = null_value;
    } else {
      type = array->type.get();
    }
  }
  if (type == nullptr) {
    std::fill_n(out.texts + to, own.kind == Domain::Kind::text ? places.count : 0, Text{});
    for (int w = 0; w < own.words; ++w) std::fill_n(out.word_storage[w] + to, places.count, 0);
  } else if (own.kind == Domain::Kind::text) {
    read_texts(*type, places, out.texts + to);
  } else {
    read_numbers(*type, places, out, to);
  }
}

bool can_pick(const Array& array) { return is_plain(*array.type) && array.length > 0; }

void read_encoded(Domain own, const Run& run, Values& out, std::size_t to) {
  const Array& array = run.array;
  if (array.type->layout == Layout::dictionary && can_pick(array.children[0])) {
    std::uint64_t codes[block_rows];
    read_codes(array, run.first, no_pick, {codes, run.count});
    return read_picks(own, array.children[0], {codes, run.count}, out, to);
  }
  Places places;
  places.count = run.count;
  std::fill_n(places.arrays, run.count, &array);
  for (std::size_t i = 0; i < run.count; ++i) places.rows[i] = run.first + i;
  read_places(own, places, out, to);
}

void read_run(Domain own, ReadLoop loop, const Run& run, Values& out, std::size_t to) {
  const Array& array = run.array;
  const Type& type = *array.type;
  if (!is_plain(type)) return read_encoded(own, run, out, to);
  if (array.buffers[0] != nullptr) {
    static_assert(exact == 0 && null_value == 1);
    unpack_bits(array.buffers[0], array.offset + run.first, run.count, false,
                open_status(out) + to);
  }
  if (own.kind == Domain::Kind::text) {
    read_texts(type, run, out.texts + to);
    empty_null_texts(out, to, run.count);
    if (type.layout == Layout::bytes && run.count == out.size) {
      const std::size_t end = offset_at(array, array.length);
      out.slack = end - std::min(end, offset_at(array, run.first + run.count));
    }
  } else if (own.kind == Domain::Kind::integer && type.width == 8 && run.count == out.size &&
             reinterpret_cast<std::uintptr_t>(array.buffers[1]) % 8 == 0) {
    out.words[0] = array.values<Word>().data() + run.first;
  } else if (loop != nullptr) {
    loop(static_cast<const char*>(array.buffers[1]) + (array.offset + run.first) * type.width,
         run.count, out.word_storage[0] + to);
  } else {
    read_numbers(type, run, out, to);
  }
}

void start_block(Values& out, std::size_t size) {
  out.size = size;
  out.status = nullptr;
  out.slack = 0;
  for (int w = 0; w < most_words; ++w) out.words[w] = out.word_storage[w];
}

}  // namespace

ColumnReader::ColumnReader(const Type& type, std::span<const Array> chunks,
                           std::optional<Domain> domain)
    : chunks_(chunks), own_(domain_of(type)), domain_(domain.value_or(own_)) {
  for (const Array& chunk : chunks) require_host(chunk);
  if (chunks.size() > 1) locator_.emplace(chunks);
}

ColumnReader::ColumnReader(const Column& column, const SimdTable& simd) : ColumnReader(column) {
  const Type& type = *column.type;
  const ValueLoops& loops = simd.values;
  if (type.id == TypeId::float32) loop_ = loops.read_float32;
  if (type.id == TypeId::float64) loop_ = loops.read_float64;
  if (type.layout != Layout::fixed || own_.kind != Domain::Kind::integer) return;
  if (type.width == 4 && !is_unsigned_integer(type)) loop_ = loops.read_int32;
  if (type.width == 16) loop_ = loops.read_int128;
}

void ColumnReader::read(std::size_t first, std::size_t count, Values& out) const {
  start_block(out, count);
  for (std::size_t done = 0; done < count;) {
    const auto [chunk, row] = locate(first + done);
    const Run run{chunks_[chunk], row, std::min(count - done, chunks_[chunk].length - row)};
    read_run(own_, loop_, run, out, done);
    done += run.count;
  }
  if (domain_ != own_) convert(out);
}

void ColumnReader::read(std::span<const RowId> rows, Values& out) const {
  start_block(out, rows.size());
  if (chunks_.size() == 1 && can_pick(chunks_[0])) {
    std::uint64_t picks[block_rows];
    for (std::size_t i = 0; i < rows.size(); ++i)
      picks[i] = rows[i] | -std::uint64_t{rows[i] == no_row};
    read_picks(own_, chunks_[0], {picks, rows.size()}, out, 0);
  } else {
    Places places;
    places.count = rows.size();
    for (std::size_t i = 0; i < rows.size(); ++i) {
      places.arrays[i] = nullptr;
      if (rows[i] == no_row) continue;
      const auto [chunk, row] = locate(rows[i]);
      places.arrays[i] = &chunks_[chunk];
      places.rows[i] = row;
    }
    read_places(own_, places, out, 0);
  }
  if (domain_ != own_) convert(out);
}

void ColumnReader::convert(Values& values) const {
  std::uint8_t* status = open_status(values);
  if (own_.kind == Domain::Kind::none || domain_.kind == Domain::Kind::none) {
    std::replace(status, status + values.size, exact, above);
    std::memset(values.word_storage, 0, sizeof values.word_storage);
  } else {
    const Conversion conversion(own_, domain_);
    const auto each = [&, conversion](auto from_words, auto to_words) {
      for (std::size_t i = 0, size = values.size; i < size; ++i) {
        Word words[most_words] = {};
        for (int w = 0; w < from_words; ++w) words[w] = values.words[w][i];
        if (status[i] == exact) status[i] = conversion(words, words);
        for (int w = 0; w < to_words; ++w) values.word_storage[w][i] = words[w];
      }
    };
    constexpr std::integral_constant<int, 1> one;
    own_.words == 1 && domain_.words == 1 ? each(one, one) : each(own_.words, domain_.words);
  }
  values.words[0] = values.word_storage[0];
}

}  // namespace rabbet::cpu
