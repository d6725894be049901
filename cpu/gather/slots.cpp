#include "cpu/gather/slots.hpp"

#include <algorithm>
#include <cstring>

#include "cpu/gather/fixed.hpp"

namespace rabbet::cpu {
namespace {

constexpr std::size_t stretch_rows = 1024;

}  // namespace

SlotSource::SlotSource(const Source& source)
    : source_(source), width_(static_cast<std::size_t>(source.type()->width)) {
  chunks_.reserve(source.chunks().size());
  for (const Array& chunk : source.chunks()) {
    chunks_.push_back(static_cast<const std::byte*>(chunk.buffers[1]) + chunk.offset * width_);
  }
}

Buffer<std::byte> SlotSource::gather(const Context& context, const Selection& rows) const {
  const auto out = allocate_bytes(context.results, rows.size * width_);
  const ChunkLocator* locator = source_.locator();
  if (locator == nullptr) {
    gather_fixed(chunks_[0], source_.rows(), width_, rows, out.data());
    return out;
  }
  // Rows in order stay in one chunk for long. The others are left to pile up for one search.
  std::size_t done = 0;
  const auto search_up_to = [&](std::size_t end) {
    if (done == end) return;
    gather_fixed(*locator, chunks_.data(), width_, rows.slice(done, end - done),
                 &out[done * width_]);
  };
  for (std::size_t first = 0; first < rows.size; first += stretch_rows) {
    const std::size_t count = std::min(stretch_rows, rows.size - first);
    if (!gather_within_chunk(rows.slice(first, count), &out[first * width_])) continue;
    search_up_to(first);
    done = first + count;
  }
  search_up_to(rows.size);
  return out;
}

bool SlotSource::gather_within_chunk(const Selection& rows, std::byte* out) const {
  const RowId* ids = rows.rows.data();
  const RowId* found =
      std::find_if(ids, ids + rows.size - 1, [](RowId id) { return id != no_row; });
  const auto [chunk, row] = source_.locate(readable(*found));
  const auto start = static_cast<RowId>(readable(*found) - row);
  const auto length = static_cast<RowId>(std::min(source_[chunk].length, max_rows - start));
  const auto outside = [=](RowId id) { return RowId{id - start >= length} & RowId{id != no_row}; };
  if (outside(ids[rows.size - 1]) != 0) return false;
  RowId local[stretch_rows];
  RowId strays = 0;
  for (std::size_t i = 0, count = rows.size; i < count; ++i) {
    strays |= outside(ids[i]);
    local[i] = (ids[i] - start) | -RowId{ids[i] == no_row};
  }
  if (strays != 0) return false;
  Selection within = Selection::list({local, rows.size, {}}, rows.may_miss);
  within.ascending = rows.ascending;
  gather_fixed(chunks_[chunk], length, width_, within, out);
  return true;
}

Buffer<std::byte> SlotSource::gather(const Context& context, const Ranges& rows) const {
  const auto out = allocate_bytes(context.results, rows.rows() * width_);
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
