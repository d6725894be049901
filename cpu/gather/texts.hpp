#pragma once

#include <cstddef>

#include "core/layout.hpp"
#include "cpu/gather/pieces.hpp"

namespace rabbet::cpu {

[[noreturn]] void throw_bad_offsets();

/// One chunk of strings or binaries with offsets.
template <class Offset>
struct TextChunk {
  explicit TextChunk(const Array& chunk)
      : offsets(static_cast<const Offset*>(chunk.buffers[1]) + chunk.offset),
        data(static_cast<const char*>(chunk.buffers[2])),
        end(chunk.length == 0 ? 0 : offset_at(chunk, chunk.length)) {}

  bool in_order(std::size_t from, std::size_t to) const { return (from <= to) & (to <= end); }

  Piece piece(std::size_t from, std::size_t to, bool wanted = true) const {
    if (!in_order(from, to)) throw_bad_offsets();
    return {data + from, (to - from) & -std::size_t{wanted}, end - from + padding};
  }

  const Offset* offsets;
  const char* data;
  std::size_t end;          ///< The last offset: as far as the buffer is known to reach.
  std::size_t padding = 0;  ///< What may be read after that.
};

}  // namespace rabbet::cpu
