// String and binary views. A result points at the source's long values if it uses a fair share of
// them. Otherwise it has copies, so that a few rows do not pin a whole column.

#include <algorithm>
#include <cstring>
#include <optional>
#include <vector>

#include "cpu/gather/pieces.hpp"
#include "cpu/gather/slot_gather.hpp"

namespace rabbet::cpu {
namespace {

/// The buffers that a result shares are at most this many times as large as a copy would be.
constexpr std::size_t most_pinned = 8;

/// No valid view ends beyond this, since its offset and size are signed.
constexpr std::uint64_t farthest = 2 * largest_signed(4);

/// All ones for a value that is not inline. Short and long values come in no order that a branch
/// could learn.
std::uint32_t long_mask(const BytesView& view) {
  return static_cast<std::uint32_t>((std::uint64_t{BytesView::most_inline} - view.size) >> 32);
}

Buffer<BytesView> as_views(const Buffer<std::byte>& slots) {
  return {reinterpret_cast<BytesView*>(slots.data()), slots.size() / sizeof(BytesView),
          slots.owner()};
}

class ViewGather final : public SlotGather {
 public:
  ViewGather(Column column, bool may_share) : SlotGather(std::move(column)), may_share_(may_share) {
    const Array* before = nullptr;
    for (const Array& chunk : source_.chunks()) {
      may_share_ &= is_owned(chunk);
      if (before == nullptr || !same_data(*before, chunk)) add_buffers(chunk);
      const std::size_t count = chunk.buffers.size() - 3;
      chunks_.push_back({data_.size() - count, count});
      before = &chunk;
    }
    sizes_.push_back(0);  // For `renumber` to read where there is no buffer.
  }

  Array copy(const Context& context, const Ranges& rows) const override {
    const Bitmap validity = nulls_.validity(context, rows);
    const auto views = as_views(slots_.gather(context, rows));
    clear_nulls(validity, views);
    BytesView* next = views.data();
    for (const Range& range : rows) {
      if (!range.missing()) renumber({next, range.count}, [&](std::size_t) { return range.chunk; });
      next += range.count;
    }
    return with_copies(context, validity, views);
  }

  const std::byte* slots(const Range& rows, std::byte* spare) const override {
    const std::span views(reinterpret_cast<BytesView*>(spare), rows.count);
    std::memcpy(spare, slots_.address(rows), views.size_bytes());
    const Array& chunk = source_[rows.chunk];
    for (std::size_t i = 0; chunk.buffers[0] != nullptr && i < rows.count; ++i) {
      if (!get_bit(chunk.buffers[0], chunk.offset + rows.first + i)) views[i] = {};
    }
    renumber(views, [&](std::size_t) { return rows.chunk; });
    return spare;
  }

  Array from_slots(const Context& context, const Selection& /*rows*/, const Bitmap& validity,
                   const Buffer<std::byte>& slots) const override {
    const auto views = as_views(slots);
    const auto shared = may_share_ ? worth_sharing(views) : std::nullopt;
    return shared ? with_shared(context, validity, views, *shared)
                  : with_copies(context, validity, views);
  }

 private:
  /// Some of the column's data buffers, which are numbered through all its chunks.
  struct Buffers {
    std::size_t first, count;
  };

  /// Buffers, less some bytes of the first and the last.
  struct Stretch {
    Buffers buffers = {};
    std::uint32_t head = 0;
    std::size_t tail = 0;
  };

  /// Slices of one array have the same buffers.
  static bool same_data(const Array& a, const Array& b) {
    const std::size_t count = a.buffers.size() - 3;
    return std::equal(a.buffers.begin() + 2, a.buffers.end() - 1, b.buffers.begin() + 2,
                      b.buffers.end() - 1) &&
           (count == 0 || std::memcmp(a.buffers.back(), b.buffers.back(), 8 * count) == 0);
  }

  void add_buffers(const Array& chunk) {
    for (std::size_t b = 0; b + 3 < chunk.buffers.size(); ++b) {
      data_.push_back(static_cast<const char*>(chunk.buffers[2 + b]));
      sizes_.push_back(load<std::uint64_t>(chunk.buffers.back(), b));
      ends_.push_back(ends_.back() + sizes_.back());
      owners_.push_back(&chunk.owner);
    }
  }

  Array pick(const Context& context, const Selection& rows) const override {
    const Bitmap validity = nulls_.validity(context, rows);
    const auto slots = slots_.gather(context, rows);
    const auto views = as_views(slots);
    clear_nulls(validity, views);
    source_.with_locator([&, ids = rows.rows.data()](const auto& locator) {
      renumber(views, [&](std::size_t i) { return locator.locate(readable(ids[i])).chunk; });
    });
    return from_slots(context, rows, validity, slots);
  }

  void clear_nulls(const Bitmap& validity, std::span<BytesView> views) const {
    if (!source_.has_validity()) return;
    for_each_null(validity, views.size(), [&](std::size_t i) { views[i] = {}; });
  }

  /// Checks views, and turns their chunks' numbers for buffers into the column's.
  template <class ChunkOf>
  void renumber(std::span<BytesView> views, ChunkOf chunk_of) const {
    const Buffers* chunks = chunks_.data();
    const std::uint64_t* sizes = sizes_.data();
    std::uint32_t outside = 0;
    for (std::size_t i = 0; i < views.size(); ++i) {
      const BytesView view = views[i];
      const Buffers own = chunks[chunk_of(i)];
      const std::size_t known = -std::size_t{view.buffer < own.count};
      const std::size_t size = std::min(sizes[own.first + (view.buffer & known)] & known, farthest);
      outside |= (std::size_t{view.offset} + view.size > size) & long_mask(view);
      views[i].buffer = view.buffer + (static_cast<std::uint32_t>(own.first) & long_mask(view));
    }
    if (outside != 0) {
      throw ValueError("a string or binary view points outside its array's buffers");
    }
  }

  /// Where the long values lie, unless they are too few for that.
  std::optional<Stretch> worth_sharing(std::span<const BytesView> views) const {
    if (ends_.back() <= most_pinned * views.size_bytes() && data_.size() <= views.size()) {
      return Stretch{{0, data_.size()}};
    }
    // A position has the buffer in its high half.
    std::uint64_t start = ~std::uint64_t{0}, end = 0, bytes = views.size_bytes();
    for (const BytesView& view : views) {
      const std::uint64_t is_long = -std::uint64_t{long_mask(view) & 1};
      const std::uint64_t position = std::uint64_t{view.buffer} << 32 | view.offset;
      bytes += view.size & is_long;
      start = std::min(start, position | ~is_long);
      end = std::max(end, (position + view.size) & is_long);
    }
    if (end == 0) return Stretch{};
    const std::size_t first = start >> 32, last = end >> 32;
    Stretch stretch{{first, last + 1 - first}};
    // A source that is itself a slice pins its whole buffers no less than this result will.
    if (most_pinned * views.size() >= source_.rows()) {
      stretch.head = static_cast<std::uint32_t>(start);
      stretch.tail = sizes_[last] - static_cast<std::uint32_t>(end);
    }
    const std::size_t size = ends_[last + 1] - ends_[first] - stretch.head - stretch.tail;
    if (size > most_pinned * bytes || stretch.buffers.count > views.size()) return std::nullopt;
    return stretch;
  }

  Array with_copies(const Context& context, const Bitmap& validity,
                    const Buffer<BytesView>& views) const {
    const auto long_ones = context.allocate<BytesView>(views.size());
    std::size_t count = 0;
    for (const BytesView& view : views) {
      long_ones[count] = view;
      count += long_mask(view) & 1;
    }
    const auto pieces = context.allocate<Piece>(count);
    for (std::size_t k = 0; k < count; ++k) {
      const BytesView& view = long_ones[k];
      pieces[k] = {data_[view.buffer] + view.offset, view.size, sizes_[view.buffer] - view.offset};
    }
    return finish_views(context, source_.type(), views, pieces, validity);
  }

  Array with_shared(const Context& context, const Bitmap& validity, const Buffer<BytesView>& views,
                    const Stretch& stretch) const {
    const Buffers shared = stretch.buffers;
    if (shared.first > 0 || stretch.head > 0) {
      const auto first = static_cast<std::uint32_t>(shared.first), head = stretch.head;
      for (BytesView& view : views) {
        view.offset -= head & long_mask(view) & -std::uint32_t{view.buffer == first};
        view.buffer -= first & long_mask(view);
      }
    }
    const auto sizes = allocate<std::uint64_t>(context.results, shared.count);
    Array array{source_.type(), views.size(), 0, {validity.data(), views.data()}};
    std::vector<Owner> owners{validity.owner(), views.owner(), sizes.owner()};
    for (std::size_t b = shared.first; b < shared.first + shared.count; ++b) {
      array.buffers.push_back(data_[b]);
      sizes[b - shared.first] = sizes_[b];
      if (b == shared.first || owners_[b] != owners_[b - 1]) owners.push_back(*owners_[b]);
    }
    if (shared.count > 0) {
      array.buffers[2] = data_[shared.first] + stretch.head;
      sizes[0] -= stretch.head;
      sizes[shared.count - 1] -= stretch.tail;
    }
    array.buffers.push_back(sizes.data());
    array.owner = own_all(std::move(owners));
    return array;
  }

  bool may_share_;
  std::vector<Buffers> chunks_;
  // For each buffer:
  std::vector<const char*> data_;
  std::vector<std::uint64_t> sizes_;
  std::vector<std::uint64_t> ends_ = {0};  ///< The bytes of those before it; one more at the end.
  std::vector<const Owner*> owners_;
};

}  // namespace

GatherPtr make_view_gather(Column column, bool may_share) {
  return std::make_unique<ViewGather>(std::move(column), may_share);
}

}  // namespace rabbet::cpu
