#include "gpu/columns/transfer.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <memory>
#include <utility>

#include "core/layout.hpp"
#include "gpu/columns/staging.hpp"
#include "gpu/memory.hpp"

namespace rabbet::gpu {
namespace {

constexpr std::size_t alignment = 64;

/// Where a row's bytes start.
std::size_t text_offset(const Array& array, std::size_t row) {
  if (array.location == Location::host) return offset_at(array, row);
  const auto width = static_cast<std::size_t>(array.type->width);
  std::size_t offset = 0;
  runtime::read(&offset, static_cast<const char*>(array.buffers[1]) + (array.offset + row) * width,
                width);
  return offset;
}

/// Gathers the byte ranges that some arrays use, copies them, and points the arrays at the copy.
class Shipment {
 public:
  explicit Shipment(Audience audience) : audience_(audience) {}

  void add(Array& array) {
    const Layout layout = array.type->layout;
    // The children of these are addressed by the parent's own offset, which therefore stays.
    const bool keeps_offset = layout == Layout::structure || layout == Layout::fixed_list ||
                              layout == Layout::sparse_union || layout == Layout::run_end;
    const std::size_t skipped = keeps_offset ? 0 : array.offset / 8 * 8;
    add_buffers(array, skipped);
    array.offset -= skipped;
    arrays_.push_back(&array);
    for (Array& child : array.children) add(child);
  }

  void send(const Context& context, Location to) {
    if (arrays_.empty()) return;
    std::vector<Segment> segments;
    std::size_t size = 0;
    for (auto& [base, extent] : extents_) {
      extent.place = round_up(size, alignment);
      segments.push_back({base + extent.begin, extent.end - extent.begin, extent.place});
      size = extent.place + segments.back().size;
    }
    const auto block = (to == Location::host ? allocate_bytes : allocate_device)(
        context.results, round_up(size, alignment));
    copy_across(context, segments, block);
    for (const auto& [pointer, start] : uses_) {
      const Extent& extent = extents_.at(static_cast<const std::byte*>(*pointer));
      const auto copy = reinterpret_cast<std::uintptr_t>(block.data() + extent.place);
      // NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie before the block.
      *pointer = reinterpret_cast<const void*>(copy + start - extent.begin);
    }
    owners_.push_back(block.owner());
    const Owner owner = own_all(std::move(owners_));
    for (Array* array : arrays_) {
      array->owner = owner;
      array->location = to;
    }
  }

 private:
  struct Extent {
    std::size_t begin, end, place = 0;
  };
  struct Use {
    const void** pointer;
    std::size_t start;  ///< The byte of the old buffer that the new one starts at.
  };

  void need(const void*& buffer, std::size_t begin, std::size_t end, std::size_t start) {
    if (buffer == nullptr) return;
    Extent& extent = extents_.try_emplace(static_cast<const std::byte*>(buffer), Extent{begin, end})
                         .first->second;
    extent = {std::min(extent.begin, begin), std::max(extent.end, end)};
    uses_.push_back({&buffer, start});
  }

  void add_buffers(Array& array, std::size_t skipped) {
    auto& buffers = array.buffers;
    const auto width = static_cast<std::size_t>(array.type->width);
    const std::size_t end = array.offset + array.length;
    const auto slots = [&](std::size_t buffer, std::size_t bytes, std::size_t extra = 0) {
      need(buffers[buffer], skipped * bytes, (end + extra) * bytes, skipped * bytes);
    };
    const auto bits = [&](std::size_t buffer) {
      need(buffers[buffer], skipped / 8, ceil_div(end, 8), skipped / 8);
    };
    if (has_validity_buffer(array.type->layout)) bits(0);
    switch (array.type->layout) {
      case Layout::bits: return bits(1);
      case Layout::bytes: add_text(array); [[fallthrough]];
      case Layout::list: return slots(1, width, 1);
      case Layout::view: add_view_data(array); return slots(1, width);
      case Layout::list_view: slots(2, width); [[fallthrough]];
      case Layout::fixed:
      case Layout::dictionary: return slots(1, width);
      case Layout::dense_union: slots(1, sizeof(std::int32_t)); [[fallthrough]];
      case Layout::sparse_union: return slots(0, 1);
      default: return;
    }
  }

  void add_text(Array& array) {
    const std::size_t begin = audience_ == Audience::kernels ? text_offset(array, 0) : 0;
    const std::size_t end = text_offset(array, array.length);
    if (begin > end || end > largest_signed(array.type->width)) {
      throw ValueError("a string or binary array's offsets are out of range");
    }
    need(array.buffers[2], begin, end, 0);
  }

  // The sizes stay on the host, as they do in the device arrays that Arrow's C++ library exports.
  void add_view_data(Array& array) {
    const auto sizes = std::make_shared<std::vector<std::int64_t>>(data_sizes(array));
    for (std::size_t i = 0; i < sizes->size(); ++i) {
      need(array.buffers[2 + i], 0, static_cast<std::size_t>((*sizes)[i]), 0);
    }
    sizes->reserve(1);
    array.buffers.back() = sizes->data();
    owners_.push_back(sizes);
  }

  Audience audience_;
  std::map<const std::byte*, Extent> extents_;  ///< By buffer.
  std::vector<Use> uses_;
  std::vector<Array*> arrays_;
  std::vector<Owner> owners_;
};

}  // namespace

void transfer(const Context& context, std::span<Array* const> arrays, Location to,
              Audience audience) {
  Shipment shipment(audience);
  for (Array* array : arrays) {
    if (array->location != to) shipment.add(*array);
  }
  shipment.send(context, to);
}

Array transferred(const Context& context, Array array, Location to) {
  Array* const only = &array;
  transfer(context, {&only, 1}, to, Audience::anyone);
  return array;
}

Column transferred(const Context& context, Column column, Location to, Audience audience) {
  std::vector<Array*> arrays;
  arrays.reserve(column.chunks.size());
  for (Array& chunk : column.chunks) arrays.push_back(&chunk);
  transfer(context, arrays, to, audience);
  return column;
}

Selection on_host(const Context& context, Selection rows) {
  if (rows.is_run()) return rows;
  const auto copy = allocate_bytes(context.working, rows.size * sizeof(RowId));
  const Segment whole{reinterpret_cast<const std::byte*>(rows.rows.data()), copy.size(), 0};
  copy_across(context, {&whole, 1}, copy);
  rows.rows = {reinterpret_cast<RowId*>(copy.data()), rows.size, copy.owner()};
  return rows;
}

std::vector<std::int64_t> data_sizes(const Array& views) {
  std::vector<std::int64_t> sizes(views.buffers.size() - 3);
  if (sizes.empty()) return sizes;
  const std::size_t bytes = sizes.size() * sizeof sizes[0];
  if (views.location == Location::host) {
    std::memcpy(sizes.data(), views.buffers.back(), bytes);
  } else {
    runtime::read(sizes.data(), views.buffers.back(), bytes);
  }
  if (std::ranges::min(sizes) < 0) throw ValueError("a view array has a buffer of negative size");
  return sizes;
}

}  // namespace rabbet::gpu
