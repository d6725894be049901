#include "cpu/gather/slots.hpp"

#include <cstring>

#include "cpu/gather/fixed.hpp"

namespace rabbet::cpu {

SlotSource::SlotSource(const Source& source)
    : source_(source), width_(static_cast<std::size_t>(source.type()->width)) {
  chunks_.reserve(source.chunks().size());
  for (const Array& chunk : source.chunks()) {
    chunks_.push_back(static_cast<const std::byte*>(chunk.buffers[1]) + chunk.offset * width_);
  }
}

Buffer<std::byte> SlotSource::gather(const Context& context, const Selection& rows) const {
  const auto out = allocate_bytes(context.results, rows.size * width_);
  if (const ChunkLocator* locator = source_.locator()) {
    gather_fixed(*locator, chunks_.data(), width_, rows, out.data());
  } else {
    gather_fixed(context, chunks_[0], source_.rows(), width_, rows, out.data());
  }
  return out;
}

Buffer<std::byte> SlotSource::gather(const Context& context, const Ranges& rows) const {
  const auto out = allocate_bytes(context.results, rows.rows() * width_);
  const auto address = [&](const Range& at) { return chunks_[at.chunk] + at.first * width_; };
  std::byte* next = out.data();
  for (const Range& range : rows) {
    if (rows.end() - &range > std::ptrdiff_t{lookahead} && !(&range)[lookahead].missing()) {
      __builtin_prefetch(address((&range)[lookahead]));
    }
    const std::size_t bytes = range.count * width_;
    range.missing() ? std::memset(next, 0, bytes) : std::memcpy(next, address(range), bytes);
    next += bytes;
  }
  return out;
}

}  // namespace rabbet::cpu
