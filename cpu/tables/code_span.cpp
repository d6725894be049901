#include "cpu/tables/code_span.hpp"

#include <algorithm>

#include "cpu/simd/dispatch.hpp"

namespace rabbet::cpu {

CodeSpan::CodeSpan(const Context& context, const KeyCodec& codec,
                   std::span<const ColumnReader> readers)
    : context_(context), simd_(simd_table(context)), codec_(codec), readers_(readers) {}

void CodeSpan::encode(std::size_t first, std::size_t count) {
  if (count <= block_rows) {
    codec_.encode(simd_, readers_, first, count, block_);
    codes_ = block_.codes;
    rejected_ = block_.rejected;
    return;
  }
  codes_ = {};
  rejected_ = nullptr;
  for_each_block(first, count, [&](std::size_t start, std::size_t rows) {
    codec_.encode(simd_, readers_, start, rows, block_);
    append_rejected(codes_.size, count);
    append_codes(count);
  });
}

void CodeSpan::append_codes(std::size_t count) {
  const Codes& next = block_.codes;
  const int words = codec_.layout().words;
  const std::size_t at = codes_.size;
  codes_.size += next.size;
  for (int w = 0; w < words; ++w) {
    const auto offset =
        reinterpret_cast<std::uintptr_t>(next.words[w]) - reinterpret_cast<std::uintptr_t>(&block_);
    if (offset >= sizeof block_) {
      if (at == 0) codes_.words[w] = next.words[w];
      if (next.words[w] == codes_.words[w] + at) continue;
    }
    if (copies_.size() < words * count) copies_ = context_.allocate<std::uint64_t>(words * count);
    std::uint64_t* copy = &copies_[w * count];
    if (codes_.words[w] != copy) std::copy_n(codes_.words[w], at, copy);
    std::copy_n(next.words[w], next.size, copy + at);
    codes_.words[w] = copy;
  }
}

void CodeSpan::append_rejected(std::size_t at, std::size_t count) {
  if (block_.rejected == nullptr) return;
  if (rejected_ == nullptr) std::fill_n(rejected_storage_, count, 0);
  std::copy_n(block_.rejected, block_.codes.size, rejected_storage_ + at);
  rejected_ = rejected_storage_;
}

}  // namespace rabbet::cpu
