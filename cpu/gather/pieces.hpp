#pragma once

// The second phase of a string gather: the first has found where each value lies.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include "cpu/gather/output.hpp"

namespace rabbet::cpu {

/// Some bytes to copy.
class Piece {
 public:
  Piece() = default;
  /// `room` bytes from `data` may be read. It is no less than `size`.
  Piece(const char* data, std::size_t size, std::size_t room)
      : data_(data), packed_(size << 8 | std::min<std::size_t>(room, 255)) {}

  const char* data() const { return data_; }
  std::size_t size() const { return packed_ >> 8; }

  /// Whether one move of `stride` bytes covers the piece and stays within its buffer.
  bool fits(std::size_t stride) const { return (size() <= stride) & ((packed_ & 255) >= stride); }

 private:
  const char* data_;
  std::uint64_t packed_;
};

/// Calls `run` with the size, as a constant, of a move that covers nearly every one of `count`
/// values. Such a move has no branch on the length to mispredict. What it writes too much, the next
/// value overwrites or the allocation's padding takes.
template <class Size, class Run>
void with_stride(std::size_t count, Size size, Run run) {
  static_assert(allocation_padding >= 64);
  std::size_t longest = 0;
  for (std::size_t i = 0; i < count; i += count / 32 + 1) {
    longest = std::max<std::size_t>(longest, size(i));
  }
  if (longest <= 16) return run(std::integral_constant<std::size_t, 16>{});
  if (longest <= 32) return run(std::integral_constant<std::size_t, 32>{});
  run(std::integral_constant<std::size_t, 64>{});
}

/// The pieces one after another, `total` bytes in all, charged to `context.results`.
Buffer<char> concatenate(const Context& context, std::span<const Piece> pieces, std::size_t total);

/// An array of a string or binary type, with offsets or views, that has a value for each piece.
Array array_of_pieces(const Context& context, const TypePtr& type, std::span<const Piece> pieces,
                      const Bitmap& validity);

/// Makes a view array of `views`, once it has pointed those that are not inline at copies of their
/// values: one for each of `pieces`, in order.
Array finish_views(const Context& context, const TypePtr& type, const Buffer<BytesView>& views,
                   std::span<const Piece> pieces, const Bitmap& validity);

}  // namespace rabbet::cpu
