#pragma once

// A hash table with 8-byte slots and no reserved code. The hash is one-to-one, and a bucket's
// number is its top bits, so a slot keeps only the other bits, above a row. Rows never fill their
// field, which leaves all ones to mean empty. A code that finds its bucket full goes to the stash.
//
// So the buckets must be as many as the rows. Where few keys have many rows, there are none, and
// every code goes to the stash.

#include <cstdint>

#include "gpu/keys/codes.cuh"
#include "kernels/bloom.hpp"
#include "kernels/hash.hpp"

namespace rabbet::gpu {

inline constexpr std::uint64_t empty_slot = ~std::uint64_t{0};

enum class Insertion : std::uint8_t { fresh, repeat, full };

struct alignas(16) SlotPair {
  std::uint64_t slots[2];
};

struct alignas(16) StashSlot {
  std::uint64_t hash;
  RowId owner;  ///< While building: the position of the code that claimed the slot.
  RowId row;    ///< `no_row` if it is empty.
};

/// Linear probing. It has some empty slots, or no slots at all.
struct Stash {
  /// An insertion gives up after so many slots, which a stash that is half empty all but never
  /// needs.
  static constexpr unsigned longest_search = 96;

  StashSlot* slots = nullptr;
  std::uint64_t size = 0;

  RABBET_DEVICE std::uint64_t next(std::uint64_t at) const { return at + 1 == size ? 0 : at + 1; }

  RABBET_DEVICE RowId find(std::uint64_t hash) const {
    if (size == 0) return no_row;
    for (std::uint64_t at = scale_hash(hash, size);; at = next(at)) {
      const StashSlot slot = slots[at];
      if (slot.row == no_row || slot.hash == hash) return slot.row;
    }
  }

  /// Compares with the owner's code and not with the slot's hash, which may not be written yet.
  /// `is_full` starts at 0. It is read only in a long search, as all threads would queue at it.
  RABBET_DEVICE Insertion insert(std::uint64_t hash, const CodesView& codes, RowId position,
                                 std::uint32_t* is_full) const {
    const std::uint64_t code = codes.code(position);
    const RowId row = codes.row(position);
    std::uint64_t at = scale_hash(hash, size);
    for (unsigned step = 0; step < longest_search; ++step, at = next(at)) {
      if (step % 8 == 7 && peek(is_full) != 0) return Insertion::full;
      StashSlot& slot = slots[at];
      // A hash is written once and a row only falls, so even a stale copy from the nearest cache
      // settles most repeats.
      const StashSlot seen = slot;
      if (seen.hash == hash && hash != empty_slot && seen.row < row) return Insertion::repeat;
      RowId owner = peek(&slot.owner);
      if (owner == no_row) owner = compare_and_swap(&slot.owner, no_row, position);
      if (owner != no_row && codes.code(owner) != code) continue;
      if (owner == no_row) slot.hash = hash;
      if (row < peek(&slot.row)) atomic_min(&slot.row, row);
      return owner == no_row ? Insertion::fresh : Insertion::repeat;
    }
    atomic_or(is_full, 1U);
    return Insertion::full;
  }
};

struct HashTable {
  SlotPair* buckets;  ///< Null if all codes are in the stash.
  int bits;           ///< There are 2^`bits` buckets, and every row is below `row_limit()`.
  std::uint64_t seed;
  Stash stash;

  RABBET_DEVICE std::uint64_t hash(std::uint64_t code) const { return mix(code ^ seed); }
  RABBET_DEVICE std::uint64_t row_limit() const { return (std::uint64_t{1} << bits) - 1; }

  /// The hash that a slot of some bucket stands for.
  RABBET_DEVICE std::uint64_t hash_in(std::uint64_t bucket, std::uint64_t slot) const {
    return bucket << (64 - bits) | slot >> bits;
  }

  RABBET_DEVICE SlotPair start(std::uint64_t code) const {
    return buckets == nullptr ? SlotPair{} : buckets[hash(code) >> (64 - bits)];
  }

  RABBET_DEVICE RowId finish(std::uint64_t code, SlotPair bucket) const {
    if (buckets == nullptr) return stash.find(hash(code));
    const std::uint64_t tag = hash(code) << bits;
    if ((bucket.slots[0] ^ tag) < row_limit()) return static_cast<RowId>(bucket.slots[0] ^ tag);
    if ((bucket.slots[1] ^ tag) < row_limit()) return static_cast<RowId>(bucket.slots[1] ^ tag);
    return bucket.slots[1] == empty_slot ? no_row : stash.find(hash(code));
  }

  /// A slot's tag never changes and every thread tries the slots in one order, so equal codes meet.
  /// It looks before it writes, so that the rows of a hot key do not queue at one atomic.
  RABBET_DEVICE Insertion insert(std::uint64_t code, RowId row) const {
    const std::uint64_t tag = hash(code) << bits;
    for (std::uint64_t& slot : buckets[hash(code) >> (64 - bits)].slots) {
      std::uint64_t seen = peek(&slot);
      if (seen == empty_slot) seen = compare_and_swap(&slot, empty_slot, tag | row);
      if (seen == empty_slot) return Insertion::fresh;
      if ((seen ^ tag) >= row_limit()) continue;
      if ((tag | row) < seen) atomic_min(&slot, tag | row);
      return Insertion::repeat;
    }
    return Insertion::full;
  }
};

struct FilteredTable {
  HashTable table;
  BloomView bloom;

  RABBET_DEVICE std::uint64_t start(std::uint64_t code) const {
    return bloom.words[bloom.word(table.hash(code))];
  }

  RABBET_DEVICE RowId finish(std::uint64_t code, std::uint64_t word) const {
    if ((BloomView::bits(table.hash(code)) & ~word) != 0) return no_row;
    return table.finish(code, table.start(code));
  }
};

}  // namespace rabbet::gpu
