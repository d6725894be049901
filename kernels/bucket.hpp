#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/hash.hpp"
#include "kernels/portable.hpp"
#include "rabbet/buffer.hpp"

namespace rabbet {

/// In a bucket's last id: some key found the bucket full, and went on to the next.
inline constexpr RowId overflowed = no_row - 1;

/// One cache line of a hash table whose codes have `Words` words. An empty one is all ones.
///
/// Slots fill in order and a look-up takes the first that matches, or else the extra id. So it
/// yields an id, `no_row` or `overflowed` without a branch, and no code is reserved: one that
/// equals an empty slot's just reads that slot's `no_row`.
template <int Words>
struct alignas(64) Bucket {
  static constexpr int slots = 60 / (8 * Words + 4);

  std::uint64_t codes[Words][slots];
  RowId ids[slots + 1];
};

static_assert(sizeof(Bucket<1>) == 64 && sizeof(Bucket<2>) == 64);

/// Where an inserted code's id is kept, and whether the code was there before.
struct Placement {
  std::uint64_t bits;

  /// `index` counts ids from the table's start.
  RABBET_HOST_DEVICE static Placement of(std::uint64_t index, bool repeat) {
    return {index * 2 + (repeat ? 1 : 0)};
  }
  RABBET_HOST_DEVICE RowId* id(void* table) const { return static_cast<RowId*>(table) + bits / 2; }
  RABBET_HOST_DEVICE bool repeat() const { return bits % 2 != 0; }
};

/// Buckets are addressed by byte offset. A search wraps within its slice, so threads that own
/// different slices never meet.
struct HashView {
  std::byte* buckets;
  std::uint64_t size;         ///< In buckets; a whole number of slices.
  std::uint64_t slice_bytes;  ///< A power of two.
  std::uint64_t seed;

  /// `word(w)` gives word `w` of a code, or of a vector of codes.
  template <int Words, class F>
  RABBET_HOST_DEVICE auto hash(F word) const {
    using T = decltype(word(0));
    const T first = mix(word(0) ^ T(seed));
    if constexpr (Words == 1) {
      return first;
    } else {
      return hash_word(first, word(1));
    }
  }

  template <class T>
  RABBET_HOST_DEVICE T home(T hash) const {
    return scale_hash(hash, size) << 6;
  }

  template <class T>
  RABBET_HOST_DEVICE T after(T offset, std::uint64_t steps) const {
    return (offset & ~(slice_bytes - 1)) | ((offset + 64 * steps) & (slice_bytes - 1));
  }

  template <int Words>
  RABBET_HOST_DEVICE Bucket<Words>& at(std::uint64_t offset) const {
    return *reinterpret_cast<Bucket<Words>*>(buckets + offset);
  }
};

}  // namespace rabbet
