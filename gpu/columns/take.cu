#include <memory>
#include <string>

#include "core/layout.hpp"
#include "core/types.hpp"
#include "gpu/columns/dense.hpp"
#include "gpu/columns/take.cuh"
#include "gpu/primitives.hpp"
#include "gpu/rows.hpp"

namespace rabbet::gpu {
namespace {

/// Copies each value as some `Unit`s. NULL becomes zeros.
template <class Unit>
void copy_values(ColumnView column, const Selection& selection, std::byte* memory) {
  const RowsView rows(selection);
  const std::size_t units = static_cast<std::size_t>(column.width) / sizeof(Unit);
  Unit* out = reinterpret_cast<Unit*>(memory);
  for_each(selection.size, [=] RABBET_DEVICE(std::size_t i) {
    const Slot slot = column.slot(rows[i]);
    for (std::size_t unit = 0; unit < units; ++unit) {
      out[i * units + unit] =
          slot.is_null() ? Unit{0} : slot.array.get<Unit>(slot.at * units + unit);
    }
  });
}

Buffer<std::byte> take_fixed(const Context& context, const ColumnView& column,
                             const Selection& rows) {
  const auto out =
      allocate_device(context.results, rows.size * static_cast<std::size_t>(column.width));
  // Arrow promises no alignment for fixed-size binary.
  const int alignment = column.storage == Storage::fixed_text ? 1 : column.width;
  const auto copy = alignment >= 8   ? copy_values<std::uint64_t>
                    : alignment == 4 ? copy_values<std::uint32_t>
                    : alignment == 2 ? copy_values<std::uint16_t>
                                     : copy_values<std::uint8_t>;
  copy(column, rows, out.data());
  return out;
}

Bitmap take_bits(const Context& context, ColumnView column, const Selection& selection) {
  const RowsView rows(selection);
  return make_bitmap(context.results, selection.size, [=] RABBET_DEVICE(std::size_t i) {
    const Slot slot = column.slot(rows[i]);
    return !slot.is_null() && get_bit(slot.array.values, slot.at);
  });
}

/// Texts, and where each will end once they lie one after another.
struct Texts {
  Buffer<Text> sources;
  Buffer<std::uint64_t> ends;
  std::size_t bytes;
};

/// Texts shorter than `least` take no room.
Texts find_texts(const Context& context, ColumnView column, const Selection& selection,
                 std::size_t least) {
  Texts texts{make<Text>(context.working, selection.size),
              make<std::uint64_t>(context.working, selection.size), 0};
  const RowsView rows(selection);
  Text* sources = texts.sources.data();
  std::uint64_t* sizes = texts.ends.data();
  for_each(selection.size, [=] RABBET_DEVICE(std::size_t i) {
    const Text text = column.text(column.slot(rows[i]));
    sources[i] = text;
    sizes[i] = text.size < least ? 0 : text.size;
  });
  texts.bytes = running_sum(context, texts.ends);
  return texts;
}

/// Each thread writes one word of the output, so a long text is shared among many.
Buffer<std::uint64_t> concatenate(const Context& context, const Texts& texts) {
  const auto words = make<std::uint64_t>(context.results, ceil_div(texts.bytes, 8));
  const Text* sources = texts.sources.data();
  const std::uint64_t* ends = texts.ends.data();
  const std::size_t count = texts.ends.size();
  const std::uint64_t bytes = texts.bytes;
  std::uint64_t* out = words.data();
  for_each(words.size(), [=] RABBET_DEVICE(std::size_t w) {
    std::uint64_t word = 0;
    std::size_t i = first_above(ends, 0, count, w * 8);
    for (std::uint64_t at = w * 8; at < w * 8 + 8 && at < bytes; ++at) {
      if (ends[i] <= at) ++i;
      if (ends[i] <= at) i = first_above(ends, i, count, at);  // Past any number of empty texts.
      const Text text = sources[i];
      word |= std::uint64_t{load<std::uint8_t>(text.data, text.size - (ends[i] - at))}
              << (at % 8 * 8);
    }
    out[w] = word;
  });
  return words;
}

template <class Offset>
Array with_offsets(const Context& context, const TypePtr& type, const Bitmap& validity,
                   const Texts& texts) {
  const auto offsets = make<Offset>(context.results, texts.ends.size() + 1);
  const std::uint64_t* ends = texts.ends.data();
  Offset* out = offsets.data();
  for_each(offsets.size(), [=] RABBET_DEVICE(std::size_t i) {
    out[i] = i == 0 ? 0 : static_cast<Offset>(ends[i - 1]);
  });
  return device_array(type, texts.ends.size(), validity, offsets, concatenate(context, texts));
}

Array with_views(const Context& context, const TypePtr& type, const Bitmap& validity,
                 const Texts& texts) {
  const auto views = make<BytesView>(context.results, texts.ends.size());
  const Text* sources = texts.sources.data();
  const std::uint64_t* ends = texts.ends.data();
  BytesView* out = views.data();
  for_each(views.size(), [=] RABBET_DEVICE(std::size_t i) {
    const Text text = sources[i];
    const bool is_inline = text.size <= BytesView::most_inline;
    const ShortText head = load_short_text({text.data, is_inline ? text.size : 4});
    out[i] = {static_cast<std::uint32_t>(text.size), static_cast<std::uint32_t>(head.low),
              static_cast<std::uint32_t>(head.low >> 32),
              static_cast<std::uint32_t>(is_inline ? head.high : ends[i] - text.size)};
  });
  const auto size = std::make_shared<std::int64_t>(texts.bytes);
  return device_array(type, views.size(), validity, views, concatenate(context, texts),
                      Buffer<std::int64_t>(size.get(), 1, size));
}

}  // namespace

void check_fits(const Type& type, std::size_t needed, std::size_t most) {
  if (needed > most)
    throw ChunkTooLarge("the values do not fit one array of type " + to_string(type));
}

Bitmap take_validity(const Context& context, const DeviceColumn& source,
                     const Selection& selection) {
  if (!source.may_have_nulls && !selection.may_miss) return {};
  const ColumnView column = source.view;
  const RowsView rows(selection);
  return make_bitmap(context.results, selection.size,
                     [=] RABBET_DEVICE(std::size_t i) { return !column.slot(rows[i]).is_null(); });
}

Array take_flat(const Context& context, const DeviceColumn& column, const Selection& rows,
                const TypePtr& type) {
  const Layout layout = type->layout;
  if (layout == Layout::null) return {type, rows.size, 0, {}, {}, own_all({}), Location::device};
  const Bitmap validity = take_validity(context, column, rows);
  if (layout == Layout::bits)
    return device_array(type, rows.size, validity, take_bits(context, column.view, rows));
  if (layout == Layout::fixed)
    return device_array(type, rows.size, validity, take_fixed(context, column.view, rows));
  const bool is_view = layout == Layout::view;
  const Texts texts =
      find_texts(context, column.view, rows, is_view ? BytesView::most_inline + 1 : 0);
  check_fits(*type, texts.bytes, largest_signed(is_view ? 4 : type->width));
  if (is_view) return with_views(context, type, validity, texts);
  return (type->width == 4 ? with_offsets<std::int32_t>
                           : with_offsets<std::int64_t>)(context, type, validity, texts);
}

Buffer<std::byte> dense_values(const Context& context, const Column& source) {
  const DeviceColumn values = device_column(context, source);
  const ColumnView column = values.view;
  if (column.storage != Storage::bits)
    return take_fixed(context, column, Selection::run(0, values.rows));
  auto bytes = allocate_device(context.results, values.rows);
  std::byte* out = bytes.data();
  for_each(values.rows, [=] RABBET_DEVICE(std::size_t row) {
    out[row] = static_cast<std::byte>(column.read(row).words[0]);
  });
  return bytes;
}

Buffer<std::int64_t> signed_rows(const Context& context, const Buffer<RowId>& list) {
  auto numbers = make<std::int64_t>(context.results, list.size());
  const RowId* rows = list.data();
  std::int64_t* out = numbers.data();
  for_each(list.size(), [=] RABBET_DEVICE(std::size_t i) {
    out[i] = rows[i] == no_row ? -1 : std::int64_t{rows[i]};
  });
  return numbers;
}

}  // namespace rabbet::gpu
