// Strings and binaries with offsets.

#include <algorithm>
#include <vector>

#include "cpu/gather/layout_gather.hpp"
#include "cpu/gather/pieces.hpp"

namespace rabbet::cpu {
namespace {

[[noreturn]] void throw_bad_offsets() {
  throw ValueError("a string or binary array has offsets that are out of order");
}

template <class Offset>
class BytesGather final : public LayoutGather {
 public:
  explicit BytesGather(Column column) : LayoutGather(std::move(column)) {
    chunks_.reserve(source_.chunks().size());
    for (const Array& chunk : source_.chunks()) {
      chunks_.push_back({static_cast<const Offset*>(chunk.buffers[1]) + chunk.offset,
                         static_cast<const char*>(chunk.buffers[2]),
                         chunk.length == 0 ? 0 : offset_at(chunk, chunk.length)});
    }
    pad_if_tiny();
  }

  Array copy(const Context& context, const Ranges& rows) const override {
    const auto offsets = allocate<Offset>(context.results, rows.rows() + 1);
    const auto pieces = context.allocate<Piece>(rows.size());
    Offset* next = offsets.data();
    std::size_t total = *next++ = 0, count = 0;
    for (const Range range : rows) {
      if (range.missing()) {
        next = std::fill_n(next, range.count, static_cast<Offset>(total));
        continue;
      }
      const Chunk& chunk = chunks_[range.chunk];
      const Offset* from = chunk.offsets + range.first;
      const auto shift = static_cast<Offset>(total - from[0]);
      for (std::size_t i = 1; i <= range.count; ++i) *next++ = from[i] + shift;
      pieces[count] = chunk.piece(from[0], from[range.count], true);
      total += pieces[count++].size();
    }
    check_offset(*source_.type(), sizeof(Offset), total);
    return owning_array(source_.type(), rows.rows(), nulls_.validity(context, rows), offsets,
                        concatenate(context, {pieces.data(), count}, total));
  }

 private:
  struct Chunk {
    const Offset* offsets;
    const char* data;
    std::size_t end;          ///< The last offset: as far as the buffer is known to reach.
    std::size_t padding = 0;  ///< What may be read after that.

    Piece piece(std::size_t from, std::size_t to, bool wanted) const {
      if ((from > to) | (to > end)) throw_bad_offsets();
      return {data + from, (to - from) & -std::size_t{wanted}, end - from + padding};
    }
  };

  /// Most of a few short strings lie too near their buffer's end for a move of constant size.
  void pad_if_tiny() {
    if (chunks_.size() != 1 || chunks_[0].end == 0 || chunks_[0].end > tiny_bytes) return;
    padded_.assign(chunks_[0].data, chunks_[0].data + chunks_[0].end);
    padded_.resize(padded_.size() + allocation_padding);
    chunks_[0].data = padded_.data();
    chunks_[0].padding = allocation_padding;
  }

  Array pick(const Context& context, const Selection& rows) const override {
    const Bitmap validity = nulls_.validity(context, rows);
    const auto pieces = context.allocate<Piece>(rows.size);
    const bool prefetch = prefetch_pays(rows, source_.rows(), sizeof(Offset));
    const auto address = [chunks = chunks_.data()](Place place) {
      return chunks[place.chunk].offsets + place.row;
    };
    const auto find = [address, chunks = chunks_.data(), out = pieces.data(),
                       valid = validity.data()](std::size_t i, Place place) {
      const Offset* at = address(place);
      out[i] = chunks[place.chunk].piece(at[0], at[1], is_valid(valid, i));
    };
    source_.with_locator(
        [&](const auto& locator) { walk(locator, rows, prefetch, address, find); });
    return array_of_pieces(context, source_.type(), pieces, validity);
  }

  static constexpr std::size_t tiny_bytes = 512;

  std::vector<Chunk> chunks_;
  std::vector<char> padded_;
};

}  // namespace

GatherPtr make_bytes_gather(Column column) {
  return with_offset(*column.type, [&]<class Offset>(Offset) -> GatherPtr {
    return std::make_unique<BytesGather<Offset>>(std::move(column));
  });
}

}  // namespace rabbet::cpu
