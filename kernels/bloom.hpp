#pragma once

#include <cstdint>

#include "kernels/hash.hpp"
#include "kernels/portable.hpp"

namespace rabbet {

/// A Bloom filter that puts a key's four bits in one word, so that a test is one read. `T` is a
/// hash, or a vector of them.
struct BloomView {
  std::uint64_t* words;
  std::uint64_t size;

  template <class T>
  RABBET_HOST_DEVICE T word(T hash) const {
    return scale_hash(hash, size);
  }

  template <class T>
  RABBET_HOST_DEVICE static T bits(T hash) {
    const T one = T{} + 1;
    return one << (hash >> 26 & 63) | one << (hash >> 20 & 63) | one << (hash >> 14 & 63) |
           one << (hash >> 8 & 63);
  }
};

}  // namespace rabbet
