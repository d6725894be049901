#pragma once

#include <cstddef>
#include <vector>

#include "cpu/gather/source.hpp"

namespace rabbet::cpu {

/// The fixed-width slots of every chunk: values, views or codes. A missing row gives zeros.
class SlotSource {
 public:
  explicit SlotSource(const Source& source);

  /// Charged to `context.results`.
  Buffer<std::byte> gather(const Context& context, const Selection& rows) const;
  Buffer<std::byte> gather(const Context& context, const Ranges& rows) const;

  const std::byte* address(const Range& rows) const {
    return chunks_[rows.chunk] + rows.first * width_;
  }

 private:
  /// False, with nothing written, unless all of these few rows lie in one chunk.
  bool gather_within_chunk(const Selection& rows, std::byte* out) const;

  const Source& source_;
  std::size_t width_;
  std::vector<const std::byte*> chunks_;
};

}  // namespace rabbet::cpu
