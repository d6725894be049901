// Strings and binaries with offsets.

#include <algorithm>
#include <cstring>
#include <vector>

#include "cpu/gather/layout_gather.hpp"
#include "cpu/gather/texts.hpp"

namespace rabbet::cpu {

void throw_bad_offsets() {
  throw ValueError("a string or binary array has offsets that are out of order");
}

namespace {

template <class Offset>
class BytesGather final : public LayoutGather {
 public:
  explicit BytesGather(Column column) : LayoutGather(std::move(column)) {
    chunks_.reserve(source_.chunks().size());
    for (const Array& chunk : source_.chunks()) chunks_.emplace_back(chunk);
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
      pieces[count] = chunk.piece(from[0], from[range.count]);
      total += pieces[count++].size();
    }
    check_offset(*source_.type(), sizeof(Offset), total);
    return owning_array(source_.type(), rows.rows(), nulls_.validity(context, rows), offsets,
                        concatenate(context, {pieces.data(), count}, total));
  }

 private:
  using Chunk = TextChunk<Offset>;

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
    if (chunks_.size() == 1) {
      const std::size_t row_bytes = sizeof(Offset) + chunks_[0].end / source_.rows();
      const bool dense = rows.ascending && rows.size > (rows[rows.size - 1] - rows[0]) / 4;
      if (dense || source_.rows() * row_bytes <= near_bytes)
        return pick_near(context, rows, validity);
    }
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

  /// Where reading an offset twice costs less than keeping a list of pieces.
  Array pick_near(const Context& context, const Selection& rows, const Bitmap& validity) const {
    const Chunk chunk = chunks_[0];
    const RowId* ids = rows.rows.data();
    const auto offsets = allocate<Offset>(context.results, rows.size + 1);
    std::size_t total = offsets[0] = 0;
    const auto add_up = [&, ends = offsets.data() + 1, count = rows.size](auto row, auto valid) {
      std::size_t sum = 0;
      for (std::size_t i = 0; i < count; ++i) {
        const Offset* at = chunk.offsets + row(i);
        if (!chunk.in_order(at[0], at[1])) throw_bad_offsets();
        ends[i] = static_cast<Offset>(sum += (at[1] - at[0]) & -Offset{valid(i)});
      }
      total = sum;
    };
    const auto row = [ids](std::size_t i) { return readable(ids[i]); };
    if (validity.empty()) {
      add_up([ids](std::size_t i) { return ids[i]; }, [](std::size_t) { return true; });
    } else {
      add_up(row, [bits = validity.data()](std::size_t i) { return get_bit(bits, i); });
    }
    check_offset(*source_.type(), sizeof(Offset), total);
    const auto data = allocate<char>(context.results, total);
    const auto size = [at = offsets.data()](std::size_t i) { return at[i + 1] - at[i]; };
    with_stride(rows.size, size, [&, chunk, row, size, count = rows.size](auto stride) {
      const std::size_t reach = chunk.end + chunk.padding;
      char* out = data.data();
      for (std::size_t i = 0; i < count; ++i) {
        const std::size_t from = chunk.offsets[row(i)], bytes = size(i);
        if (bytes <= stride && from + stride <= reach) [[likely]] {
          std::memcpy(out, chunk.data + from, stride);
        } else {
          std::copy_n(chunk.data + from, bytes, out);
        }
        out += bytes;
      }
    });
    return owning_array(source_.type(), rows.size, validity, offsets, data);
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
