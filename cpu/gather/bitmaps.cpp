#include "cpu/gather/bitmaps.hpp"

namespace rabbet::cpu {
namespace {

constexpr std::uint8_t all_set = 0xFF;

/// With any shift within a byte, this many bits lie in one word.
constexpr std::size_t bits_per_step = 56;

std::uint64_t low_bits(std::size_t count) { return (std::uint64_t{1} << count) - 1; }

/// Reads no byte beyond the last bit asked for.
std::uint64_t read_bits(const void* bits, std::size_t first, std::size_t count) {
  const auto* bytes = static_cast<const std::uint8_t*>(bits) + first / 8;
  std::uint64_t word = 0;
  for (std::size_t i = 0; 8 * i < first % 8 + count; ++i) word |= std::uint64_t{bytes[i]} << 8 * i;
  return word >> first % 8;
}

/// Appends to a bitmap, writing whole words.
class BitWriter {
 public:
  explicit BitWriter(std::uint64_t* words) : next_(words) {}

  void append(std::uint64_t bits, std::size_t count) {
    bits &= low_bits(count);
    word_ |= bits << filled_;
    filled_ += count;
    if (filled_ < 64) return;
    *next_++ = word_;
    filled_ -= 64;
    word_ = bits >> (count - filled_);
  }

  void finish() {
    if (filled_ > 0) *next_ = word_;
  }

 private:
  std::uint64_t* next_;
  std::uint64_t word_ = 0;
  std::size_t filled_ = 0;
};

}  // namespace

Bitmap as_validity(Bitmap bitmap, std::size_t count) {
  for (std::size_t word = 0; word < count / 64; ++word) {
    if (~bitmap[word] != 0) return bitmap;
  }
  return count % 64 != 0 && bitmap[count / 64] != low_bits(count % 64) ? bitmap : Bitmap{};
}

Bitmap presence_of(const Context& context, const Selection& rows) {
  if (!rows.may_miss) return {};
  const auto present = [ids = rows.rows.data()](std::size_t i) { return ids[i] != no_row; };
  return as_validity(make_bitmap(context, rows.size, present), rows.size);
}

BitSource::BitSource(const Source& source, std::size_t buffer) : source_(source) {
  if (buffer == 0 && !source.has_validity()) return;
  chunks_.reserve(source.chunks().size());
  for (const Array& chunk : source.chunks()) {
    const void* bits = chunk.buffers[buffer];
    chunks_.push_back(bits ? Chunk{bits, chunk.offset, ~std::size_t{0}} : Chunk{&all_set, 0, 0});
  }
}

Bitmap BitSource::gather(const Context& context, const Selection& rows) const {
  const RowId* ids = rows.rows.data();
  if (const ChunkLocator* locator = source_.locator()) {
    return make_bitmap(context, rows.size, [=, chunks = chunks_.data()](std::size_t i) {
      const Place place = locator->locate(readable(ids[i]));
      return chunks[place.chunk][place.row] & presence(ids[i]);
    });
  }
  const void* bits = chunks_[0].bits;
  const std::size_t offset = chunks_[0].offset;
  if (!rows.may_miss) {
    return make_bitmap(context, rows.size, [=](auto i) { return get_bit(bits, offset + ids[i]); });
  }
  return make_bitmap(context, rows.size, [=](std::size_t i) {
    return get_bit(bits, offset + readable(ids[i])) & presence(ids[i]);
  });
}

Bitmap BitSource::gather(const Context& context, const Ranges& rows) const {
  const Bitmap bitmap = allocate<std::uint64_t>(context.results, ceil_div(rows.rows(), 64));
  BitWriter writer(bitmap.data());
  for (const Range& range : rows) {
    const Chunk* chunk = range.missing() || chunks_.empty() ? nullptr : &chunks_[range.chunk];
    const std::uint64_t constant = range.missing() ? 0 : ~std::uint64_t{0};
    for (std::size_t done = 0; done < range.count; done += bits_per_step) {
      const std::size_t count = std::min(bits_per_step, range.count - done);
      writer.append(chunk && chunk->mask != 0
                        ? read_bits(chunk->bits, chunk->offset + range.first + done, count)
                        : constant,
                    count);
    }
  }
  writer.finish();
  return bitmap;
}

Bitmap BitSource::validity(const Context& context, const Selection& rows) const {
  if (chunks_.empty()) return presence_of(context, rows);
  return as_validity(gather(context, rows), rows.size);
}

Bitmap BitSource::validity(const Context& context, const Ranges& rows) const {
  if (chunks_.empty() && std::ranges::none_of(rows, &Range::missing)) return {};
  return as_validity(gather(context, rows), rows.rows());
}

}  // namespace rabbet::cpu
