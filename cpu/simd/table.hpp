#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/bloom.hpp"
#include "kernels/bucket.hpp"
#include "kernels/direct.hpp"
#include "kernels/ordering.hpp"
#include "kernels/packing.hpp"
#include "kernels/value_hash.hpp"
#include "rabbet/buffer.hpp"

namespace rabbet::cpu {

/// The rows that the inner loops take at a time: few enough that all their arrays stay in L1.
inline constexpr std::size_t block_rows = 1024;

/// The rows that a table is searched for at a time.
inline constexpr std::size_t span_rows = 8 * block_rows;

/// The room that a list of positions needs beyond its last one.
inline constexpr std::size_t position_slack = 16;

/// Encoded keys, word by word.
struct Codes {
  const std::uint64_t* words[2];
  std::size_t size;  ///< At most `span_rows`.
};

/// Codes on their way into a table. Insertion replaces each one's first word with a `Placement`.
struct Entries {
  std::uint64_t* words[2];
  const RowId* rows;
  std::size_t size;
};

inline constexpr std::size_t table_full = ~std::size_t{0};

struct HashLoops {
  /// The offset of each code's first bucket, shifted right.
  void (*parts)(const HashView& table, Codes codes, int shift, std::uint16_t* parts);
  /// `distant` asks for prefetching.
  void (*find)(const HashView& table, bool distant, Codes codes, RowId* ids);
  /// The same, but looks only for the codes that pass the filter.
  void (*find_filtered)(const HashView& table, BloomView filter, Codes codes, RowId* ids);
  /// Sets the filter's bits for the codes in the buckets between two byte offsets.
  void (*fill_filter)(const HashView& table, BloomView filter, std::size_t first, std::size_t end);
  /// Takes at most `block_rows` entries, and gives each new code its first entry's row as id.
  /// Returns how many were new, or `table_full`.
  std::size_t (*insert)(const HashView& table, Entries entries);
};

/// Sorted words, and above them levels that hold the last word of each node below. Every level is
/// whole nodes, and ends in at least one `greatest_word`.
struct SearchTree {
  const Word* levels[12] = {};  ///< From the words themselves up to the root.
  std::size_t height = 0;
};

struct Steps {
  bool rise, fall;
};

/// A rank is the number of sorted words that are less than a wanted one.
struct SearchLoops {
  void (*in_tree)(const SearchTree& tree, const Word* wanted, std::size_t size, RowId* ranks);
  /// Quickest when `wanted` ascends too. Reads nothing past `count`.
  void (*in_run)(const Word* words, std::size_t count, const Word* wanted, std::size_t size,
                 RowId* ranks);
  /// How the words move where `changed` is not yet set. Sets it where they differ.
  Steps (*steps)(const Word* earlier, const Word* later, std::size_t size, std::uint8_t* changed);
};

/// Turns plain values into their domain's words. A second word goes `block_rows` after its first.
using ReadLoop = void (*)(const void* values, std::size_t size, Word* out);

/// For at most `block_rows` values. `status` may be null, and has only `exact` and `null_value`.
struct ValueLoops {
  ReadLoop read_int32, read_float32, read_float64, read_int128;
  /// Turns the words of floats into the bits of doubles, which `sum_reals` takes.
  void (*restore_reals)(Word* words, std::size_t size);
  Int128 (*sum_words)(const Word* words, const std::uint8_t* status, std::size_t size);
  double (*sum_reals)(const Word* bits, const std::uint8_t* status, std::size_t size);
  std::size_t (*count_nulls)(const std::uint8_t* status, std::size_t size);
  std::size_t (*select_word)(const Word* words, std::size_t size, Word wanted, RowId* positions);
  /// Sets the marks of the words from `low` to `low` + `span`, which may wrap.
  void (*mark_within)(const Word* words, const std::uint8_t* status, std::size_t size, Word low,
                      std::uint64_t span, std::uint8_t* marks);
};

/// The inner loops, as compiled for one instruction set. A list of positions needs
/// `position_slack`; each function that writes one adds `base` and returns its length.
struct SimdTable {
  HashLoops narrow, wide;
  SearchLoops search;
  ValueLoops values;
  void (*find_in_array)(ArrayView table, Codes codes, RowId* ids);
  /// Every member's id is 0.
  void (*find_in_bitmap)(BitmapView table, Codes codes, RowId* ids);

  void (*add_to_bitmap)(BitmapView table, Codes codes);

  /// Of the words whose status is `exact`. `status` may be null, here and in `pack`.
  WordRange (*range)(const Word* words, const std::uint8_t* status, std::size_t size);
  /// Adds a digit to `codes`, and sets `rejected` where it does not fit. True if any does not.
  bool (*pack)(PackedField field, const Word* words, const std::uint8_t* status, std::size_t size,
               std::uint64_t* codes, std::uint8_t* rejected);
  /// Sets the ids of rejected rows to `no_row`.
  void (*reject)(const std::uint8_t* rejected, std::size_t size, RowId* ids);

  std::size_t (*count_bits)(const std::uint64_t* bits, std::size_t words);
  std::size_t (*count_found)(const RowId* ids, std::size_t size);
  void (*found_to_mask)(const RowId* ids, std::size_t size, std::uint8_t* mask);
  /// Where `ids` is, or is not, `no_row`.
  std::size_t (*select_found)(const RowId* ids, std::size_t size, bool found, RowId base,
                              RowId* positions);
  /// Lists where `ids` is not `no_row`, and those ids. `kept` needs slack too, and may be `ids`.
  void (*keep_found)(const RowId* ids, std::size_t size, RowId* positions, RowId* kept);
  std::size_t (*select_mask)(const std::uint8_t* mask, std::size_t size, bool wanted, RowId base,
                             RowId* positions);
  std::size_t (*select_bits)(const std::uint64_t* bits, std::size_t words, RowId base,
                             RowId* positions);
  /// Sets the marks at `rows`, `no_row` apart, which other threads may do too. There is at least
  /// one mark. With `counted`, which is slower, returns how many it was first to set.
  std::size_t (*mark)(const RowId* rows, std::size_t size, bool counted, std::uint8_t* marks);
  /// Writes whole 64-bit words.
  void (*mask_to_bits)(const std::uint8_t* mask, std::size_t size, bool wanted,
                       std::uint64_t* bits);

  void (*residues)(const Word* words, std::size_t size, std::uint64_t* out);
  void (*extend_hashes)(ValueHash hash, const std::uint64_t* fingerprints, std::size_t size,
                        std::uint64_t* hashes);
  void (*scale_hashes)(const std::uint64_t* hashes, std::size_t size, std::uint32_t parts,
                       RowId* ids);

  const HashLoops& hash(int words) const { return words == 1 ? narrow : wide; }
};

extern const SimdTable scalar_table, avx2_table, avx512_table, neon_table;

}  // namespace rabbet::cpu
