#include "cpu/gather/pieces.hpp"

#include <cstring>
#include <vector>

#include "cpu/gather/walk.hpp"

namespace rabbet::cpu {
namespace {

template <std::size_t stride>
void copy_pieces(std::span<const Piece> pieces, char* out) {
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    if (const std::size_t ahead = i + lookahead / 2; ahead < pieces.size()) {
      __builtin_prefetch(pieces[ahead].data());
      __builtin_prefetch(pieces[ahead].data() + stride - 1);
    }
    const Piece piece = pieces[i];
    if (piece.fits(stride)) [[likely]] {
      std::memcpy(out, piece.data(), stride);
    } else {
      std::memcpy(out, piece.data(), piece.size());
    }
    out += piece.size();
  }
}

Array views_of_pieces(const Context& context, const TypePtr& type, std::span<const Piece> pieces,
                      const Bitmap& validity) {
  const auto views = allocate<BytesView>(context.results, pieces.size());
  const auto long_ones = context.allocate<Piece>(pieces.size());
  std::size_t count = 0;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const std::size_t size = pieces[i].size();
    check_offset(*type, sizeof(BytesView::size), size);
    const bool is_long = size > BytesView::most_inline;
    views[i] = {static_cast<std::uint32_t>(size), 0, 0, 0};
    std::memcpy(reinterpret_cast<char*>(&views[i]) + offsetof(BytesView, prefix), pieces[i].data(),
                is_long ? sizeof(BytesView::prefix) : size);
    if (is_long) long_ones[count++] = pieces[i];
  }
  return finish_views(context, type, views, {long_ones.data(), count}, validity);
}

}  // namespace

Buffer<char> concatenate(const Context& context, std::span<const Piece> pieces, std::size_t total) {
  const auto out = allocate<char>(context.results, total);
  with_stride(
      pieces.size(), [&](std::size_t i) { return pieces[i].size(); },
      [&](auto stride) { copy_pieces<decltype(stride)::value>(pieces, out.data()); });
  return out;
}

Array array_of_pieces(const Context& context, const TypePtr& type, std::span<const Piece> pieces,
                      const Bitmap& validity) {
  if (type->layout == Layout::view) return views_of_pieces(context, type, pieces, validity);
  return with_offset(*type, [&]<class Offset>(Offset) {
    const auto offsets = allocate<Offset>(context.results, pieces.size() + 1);
    std::size_t total = offsets[0] = 0;
    for (std::size_t i = 0; i < pieces.size(); ++i) {
      offsets[i + 1] = static_cast<Offset>(total += pieces[i].size());
    }
    check_offset(*type, type->width, total);
    return owning_array(type, pieces.size(), validity, offsets,
                        concatenate(context, pieces, total));
  });
}

Array finish_views(const Context& context, const TypePtr& type, const Buffer<BytesView>& views,
                   std::span<const Piece> pieces, const Bitmap& validity) {
  // The data buffers are windows on one allocation, each as long as a view's offset can reach.
  std::vector<std::size_t> starts;
  std::size_t total = 0;
  for (std::size_t i = 0, found = 0; found < pieces.size(); ++i) {
    BytesView& view = views[i];
    const std::uint32_t is_long = -std::uint32_t{view.size > BytesView::most_inline};
    if (starts.empty() || total - starts.back() + view.size > largest_signed(4)) [[unlikely]] {
      if (is_long) starts.push_back(total);
      if (starts.empty()) continue;
    }
    // Masks, because short and long values come in no order that a branch could learn.
    view.buffer ^= (view.buffer ^ static_cast<std::uint32_t>(starts.size() - 1)) & is_long;
    view.offset ^= (view.offset ^ static_cast<std::uint32_t>(total - starts.back())) & is_long;
    total += view.size & is_long;
    found += is_long & 1;
  }
  const auto data = concatenate(context, pieces, total);
  const auto sizes = allocate<std::uint64_t>(context.results, starts.size());
  Array array = owning_array(type, views.size(), validity, views, data, sizes);
  array.buffers.resize(2);
  for (std::size_t i = 0; i < starts.size(); ++i) {
    sizes[i] = (i + 1 < starts.size() ? starts[i + 1] : total) - starts[i];
    array.buffers.push_back(data.data() + starts[i]);
  }
  array.buffers.push_back(sizes.data());
  return array;
}

}  // namespace rabbet::cpu
