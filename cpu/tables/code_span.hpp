#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/context.hpp"
#include "cpu/keys/codec.hpp"

namespace rabbet::cpu {

/// The codes of up to `span_rows` consecutive rows, side by side. A search that misses the caches
/// takes a while to get going and to finish, which one block does not repay.
class CodeSpan {
 public:
  CodeSpan(const Context& context, const KeyCodec& codec, std::span<const ColumnReader> readers);

  void encode(std::size_t first, std::size_t count);

  Codes codes() const { return codes_; }
  /// As in a `CodeBlock`.
  const std::uint8_t* rejected() const { return rejected_; }

 private:
  void append_codes(std::size_t count);
  void append_rejected(std::size_t at, std::size_t count);

  const Context& context_;
  const SimdTable& simd_;
  const KeyCodec& codec_;
  std::span<const ColumnReader> readers_;

  Codes codes_;
  const std::uint8_t* rejected_;
  CodeBlock block_;
  Buffer<std::uint64_t> copies_;  ///< Not needed while the codes are the column itself.
  std::uint8_t rejected_storage_[span_rows];
};

}  // namespace rabbet::cpu
