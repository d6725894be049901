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

 private:
  const Source& source_;
  std::size_t width_;
  std::vector<const std::byte*> chunks_;
};

}  // namespace rabbet::cpu
