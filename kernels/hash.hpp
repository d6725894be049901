#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/bits.hpp"
#include "kernels/portable.hpp"
#include "kernels/text.hpp"

namespace rabbet {

/// A one-to-one scramble whose high bits depend on every input bit. `T` is `std::uint64_t`, or a
/// vector of them.
template <class T>
RABBET_HOST_DEVICE T mix(T x) {
  x = x * T(0x9E3779B97F4A7C15);
  return (x ^ (x >> 32)) * T(0xD6E8FEB86659FD93);
}

/// Extends a hash, or a seed, by one more word.
template <class T>
RABBET_HOST_DEVICE T hash_word(T hash, T word) {
  return mix(word ^ hash ^ (hash >> 32));
}

/// Maps a hash's high bits onto [0, size), in order. `size` is at most 2^32.
template <class T>
RABBET_HOST_DEVICE T scale_hash(T hash, std::uint64_t size) {
  return ((hash >> 32) * T(size)) >> 32;
}

RABBET_HOST_DEVICE std::uint64_t fold_product(std::uint64_t a, std::uint64_t b) {
  const UInt128 product = UInt128{a} * b;
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
}

/// Extends a hash, or a seed, by a string.
RABBET_HOST_DEVICE std::uint64_t hash_text(std::uint64_t hash, Text text) {
  const std::uint64_t salt = mix(hash ^ text.size) | 1;
  const auto absorb = [&](std::uint64_t a, std::uint64_t b) {
    hash = fold_product(a ^ salt, b ^ hash ^ 0xA0761D6478BD642F);
  };
  if (text.size <= 16) {
    const ShortText words = load_short_text(text);
    absorb(words.low, words.high);
    return hash;
  }
  const char* last = text.data + text.size - 16;
  for (const char* at = text.data; at < last; at += 16) {
    absorb(load<std::uint64_t>(at), load<std::uint64_t>(at, 1));
  }
  absorb(load<std::uint64_t>(last), load<std::uint64_t>(last, 1));
  return hash;
}

}  // namespace rabbet
