#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/bits.hpp"
#include "kernels/portable.hpp"

namespace rabbet {

/// A string or binary value. No function here reads outside it.
struct Text {
  const char* data;
  std::size_t size;
};

/// Up to 8 bytes as a little-endian number.
RABBET_HOST_DEVICE std::uint64_t load_up_to_8(const char* data, std::size_t size) {
  if (size >= 4) {
    const std::uint64_t tail = load<std::uint32_t>(data + size - 4);
    return load<std::uint32_t>(data) | tail << (8 * (size - 4));
  }
  if (size == 0) return 0;
  const auto byte = [&](std::size_t i) {
    return std::uint64_t{load<std::uint8_t>(data, i)} << (8 * i);
  };
  return byte(0) | byte(size / 2) | byte(size - 1);
}

/// Up to 16 bytes, padded with zeros.
struct ShortText {
  std::uint64_t low, high;
};

RABBET_HOST_DEVICE ShortText load_short_text(Text text) {
  if (text.size <= 8) return {load_up_to_8(text.data, text.size), 0};
  return {load<std::uint64_t>(text.data),
          load<std::uint64_t>(text.data + text.size - 8) >> (8 * (16 - text.size))};
}

RABBET_HOST_DEVICE bool same_bytes(const char* a, const char* b, std::size_t size) {
  if (size < 8) return load_up_to_8(a, size) == load_up_to_8(b, size);
  std::uint64_t differ = load<std::uint64_t>(a + size - 8) ^ load<std::uint64_t>(b + size - 8);
  for (std::size_t at = 0; at + 8 < size && differ == 0; at += 8) {
    differ = load<std::uint64_t>(a + at) ^ load<std::uint64_t>(b + at);
  }
  return differ == 0;
}

RABBET_HOST_DEVICE bool same_text(Text a, Text b) {
  return a.size == b.size && same_bytes(a.data, b.data, a.size);
}

/// How many leading bytes two values share.
RABBET_HOST_DEVICE std::size_t shared_prefix(Text a, Text b) {
  const std::size_t size = a.size < b.size ? a.size : b.size;
  std::size_t at = 0;
  while (at + 8 <= size && load<std::uint64_t>(a.data + at) == load<std::uint64_t>(b.data + at)) {
    at += 8;
  }
  while (at < size && a.data[at] == b.data[at]) ++at;
  return at;
}

inline constexpr std::size_t text_digit_bytes = 7;

RABBET_HOST_DEVICE std::uint64_t big_endian(std::uint64_t bytes) {
  std::uint64_t number = 0;
  for (int i = 0; i < 8; ++i) number |= (bytes >> (8 * i) & 0xFF) << (56 - 8 * i);
  return number;
}

/// A number that orders texts which agree before byte `from`: their next `text_digit_bytes`, above
/// a count of the bytes that remain. It is never all zeros or all ones.
RABBET_HOST_DEVICE std::uint64_t text_digit(Text text, std::size_t from) {
  const std::size_t rest = text.size - from < 8 ? text.size - from : 8;
  return (big_endian(load_up_to_8(text.data + from, rest)) & ~std::uint64_t{0xFF}) | (rest + 1);
}

/// -1, 0 or 1, by unsigned bytes.
RABBET_HOST_DEVICE int compare_text(Text a, Text b) {
  const std::size_t size = a.size < b.size ? a.size : b.size;
  std::size_t at = 0;
  for (; at + 8 <= size; at += 8) {
    const auto x = load<std::uint64_t>(a.data + at), y = load<std::uint64_t>(b.data + at);
    if (x != y) return three_way(big_endian(x), big_endian(y));
  }
  return three_way(text_digit(a, at), text_digit(b, at));
}

/// Whether texts with this digit go on beyond it.
RABBET_HOST_DEVICE bool text_continues(std::uint64_t digit) { return (digit & 0xFF) > 8; }

/// One value of Arrow's view layout. `data_buffers` are the array's, after validity and views.
RABBET_HOST_DEVICE Text view_text(const void* views, const void* const* data_buffers,
                                  std::size_t index) {
  const char* view = static_cast<const char*>(views) + index * 16;
  const std::size_t size = load<std::uint32_t>(view);
  if (size <= 12) return {view + 4, size};
  const auto* buffer = static_cast<const char*>(data_buffers[load<std::uint32_t>(view, 2)]);
  return {buffer + load<std::uint32_t>(view, 3), size};
}

}  // namespace rabbet
