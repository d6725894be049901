// String and binary views. Long values are copied, so that a result pins no source buffer.

#include "cpu/gather/layout_gather.hpp"
#include "cpu/gather/pieces.hpp"
#include "cpu/gather/slots.hpp"

namespace rabbet::cpu {
namespace {

Piece long_value(const Array& chunk, const BytesView& view) {
  const std::size_t data_buffers = chunk.buffers.size() - 3;
  const std::size_t end =
      view.buffer < data_buffers ? load<std::uint64_t>(chunk.buffers.back(), view.buffer) : 0;
  if (std::size_t{view.offset} + view.size > end) {
    throw ValueError("a string or binary view points outside its array's buffers");
  }
  const auto* data = static_cast<const char*>(chunk.buffers[2 + view.buffer]);
  return {data + view.offset, view.size, end - view.offset};
}

class ViewGather final : public LayoutGather {
 public:
  explicit ViewGather(Column column) : LayoutGather(std::move(column)), slots_(source_) {}

  Array copy(const Context& context, const Ranges& rows) const override {
    // The rows are asked for in order, so one cursor finds their chunks.
    auto chunk_of = [range = rows.begin(), first = std::size_t{0}](std::size_t i) mutable {
      for (; i >= first + range->count; ++range) first += range->count;
      return range->chunk;
    };
    return assemble(context, rows, chunk_of);
  }

 private:
  Array pick(const Context& context, const Selection& rows) const override {
    return assemble(context, rows,
                    [&](std::size_t i) { return source_.locate(rows.rows[i]).chunk; });
  }

  template <class Rows, class ChunkOf>
  Array assemble(const Context& context, const Rows& rows, ChunkOf chunk_of) const {
    const Bitmap validity = nulls_.validity(context, rows);
    const auto slots = slots_.gather(context, rows);
    const Buffer<BytesView> views(reinterpret_cast<BytesView*>(slots.data()),
                                  slots.size() / sizeof(BytesView), slots.owner());
    if (source_.has_validity()) {
      for_each_null(validity, views.size(), [&](std::size_t i) { views[i] = {}; });
    }
    const auto long_rows = context.allocate<std::size_t>(views.size());
    std::size_t count = 0;
    for (std::size_t i = 0; i < views.size(); ++i) {
      long_rows[count] = i;
      count += views[i].size > BytesView::most_inline;
    }
    const auto pieces = context.allocate<Piece>(count);
    for (std::size_t k = 0; k < count; ++k) {
      pieces[k] = long_value(source_[chunk_of(long_rows[k])], views[long_rows[k]]);
    }
    return finish_views(context, source_.type(), views, pieces, validity);
  }

  const SlotSource slots_;
};

}  // namespace

GatherPtr make_view_gather(Column column) {
  return std::make_unique<ViewGather>(std::move(column));
}

}  // namespace rabbet::cpu
