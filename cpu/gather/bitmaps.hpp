#pragma once

// Gathering bits: validity, and the values of booleans. Results are charged to `context.results`.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "cpu/gather/output.hpp"
#include "cpu/gather/source.hpp"

namespace rabbet::cpu {

/// The bits `bit(i)` for each i below `count`, which is at most 64.
template <class Bit>
std::uint64_t make_word(std::size_t count, Bit bit) {
  // A byte each and then a multiplication: no row waits for another, and the loop can vectorise.
  std::uint8_t flags[64] = {};
  for (std::size_t i = 0; i < count; ++i) flags[i] = bit(i);
  std::uint64_t word = 0;
  for (std::size_t byte = 0; byte < 8; ++byte) {
    word |= (load<std::uint64_t>(flags, byte) * 0x0102040810204080 >> 56) << (8 * byte);
  }
  return word;
}

/// The same for any `count`.
template <class Bit>
Bitmap make_bitmap(const Context& context, std::size_t count, Bit bit) {
  const Bitmap bitmap = allocate<std::uint64_t>(context.results, ceil_div(count, 64));
  for (std::size_t first = 0; first < count; first += 64) {
    bitmap[first / 64] = make_word(std::min<std::size_t>(64, count - first),
                                   [&](std::size_t i) { return bit(first + i); });
  }
  return bitmap;
}

/// The validity of a list of rows, where the source has no NULLs.
Bitmap presence_of(const Context& context, const Selection& rows);

/// Drops a bitmap whose `count` bits are all set.
Bitmap as_validity(Bitmap bitmap, std::size_t count);

/// One bitmap of every chunk. A chunk without it counts as all ones, and a missing row as zero.
class BitSource {
 public:
  BitSource(const Source& source, std::size_t buffer);

  /// Some chunk has the bitmap.
  Bitmap gather(const Context& context, const Selection& rows) const;
  Bitmap gather(const Context& context, const Ranges& rows) const;

  /// For buffer 0: the same, but empty if every row is valid.
  Bitmap validity(const Context& context, const Selection& rows) const;
  Bitmap validity(const Context& context, const Ranges& rows) const;

 private:
  struct Chunk {
    const void* bits;
    std::size_t offset;
    std::size_t mask;  ///< Zero sends every row to one set bit.

    bool operator[](std::size_t row) const { return get_bit(bits, (offset + row) & mask); }
  };

  const Source& source_;
  std::vector<Chunk> chunks_;  ///< Empty if no chunk has the bitmap.
};

}  // namespace rabbet::cpu
