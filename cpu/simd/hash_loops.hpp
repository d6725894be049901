#pragma once

// Hash build and probe. See loops.hpp for how these loops are compiled.

#include <cstddef>
#include <cstdint>
#include <xsimd/xsimd.hpp>

#include "cpu/prefetch.hpp"
#include "cpu/simd/select_loops.hpp"
#include "cpu/simd/table.hpp"

namespace rabbet::cpu {
namespace {

template <class Arch, int Words>
struct HashKernels {
  using Batch = xsimd::batch<std::uint64_t, Arch>;
  using Ids = xsimd::batch<RowId, Arch>;
  static constexpr int slots = Bucket<Words>::slots;
  static constexpr std::size_t lanes = Batch::size;

  /// At any load that a table is meant for, a search this long means a bad seed.
  static constexpr std::uint64_t longest_search = 128;

  /// The first slot that holds the code, or else `slots`.
  template <class F>
  RABBET_HOST_DEVICE static std::size_t match(const Bucket<Words>& bucket, F word) {
    const auto* line = reinterpret_cast<const std::uint64_t*>(&bucket);
    std::uint64_t hits = ~std::uint64_t{0};
#pragma GCC unroll 2
    for (int w = 0; w < Words; ++w) {
      const Batch wanted(word(w));
      std::uint64_t equal = 0;
      for (std::size_t i = w * slots / lanes * lanes; i < std::size_t(w + 1) * slots; i += lanes) {
        equal |= (Batch::load_aligned(line + i) == wanted).mask() << i;
      }
      hits &= equal >> (w * slots);
    }
    return static_cast<unsigned>(__builtin_ctzll(hits | 1U << slots));
  }

  RABBET_HOST_DEVICE static RowId look(const HashView& table, std::uint64_t offset,
                                       const Codes& codes, std::size_t i) {
    const auto& bucket = table.at<Words>(offset);
    return bucket.ids[match(bucket, [&](int w) { return codes.words[w][i]; })];
  }

  /// Calls `use(i, hashes)` for every vector of codes; the last one is padded.
  template <class F>
  RABBET_HOST_DEVICE static void for_each_hash(const HashView& table, const Codes& codes, F use) {
    std::size_t i = 0;
    for (; i + lanes <= codes.size; i += lanes) {
      prefetch_next_block(codes, i);
      use(i, table.hash<Words>([&](int w) { return Batch::load_unaligned(codes.words[w] + i); }));
    }
    if (i == codes.size) return;
    use(i, table.hash<Words>([&](int w) {
      std::uint64_t rest[lanes] = {};
      for (std::size_t j = i; j < codes.size; ++j) rest[j - i] = codes.words[w][j];
      return Batch::load_unaligned(rest);
    }));
  }

  static void homes(const HashView& view, Codes codes, std::uint64_t* offsets) {
    const HashView table = view;
    for_each_hash(table, codes, [&](std::size_t i, Batch hash) {
      table.home(hash).store_unaligned(offsets + i);
    });
  }

  /// Follows the few codes whose first bucket overflowed, all of them a step at a time.
  static void follow(const HashView& table, const Codes& codes, std::uint64_t* offsets,
                     RowId* ids) {
    RowId pending[block_rows + position_slack];
    std::size_t count = select_equal<Arch>(ids, codes.size, overflowed, true, 0, pending);
    while (count > 0) {
      for (std::size_t p = 0; p < count; ++p) {
        std::uint64_t& offset = offsets[pending[p]];
        offset = table.next(offset);
        __builtin_prefetch(table.buckets + offset);
      }
      std::size_t again = 0;
      for (std::size_t p = 0; p < count; ++p) {
        const RowId i = pending[p];
        const RowId id = look(table, offsets[i], codes, i);
        ids[i] = id;
        pending[again] = i;
        again += id == overflowed ? 1 : 0;
      }
      count = again;
    }
  }

  static void find(const HashView& view, bool distant, Codes codes, RowId* __restrict ids) {
    const HashView table = view;
    alignas(64) std::uint64_t offsets[block_rows];
    homes(table, codes, offsets);
    const auto look_up = [&](std::size_t i) { ids[i] = look(table, offsets[i], codes, i); };
    if (distant) {
      for_each_prefetched(
          codes.size, [&](std::size_t i) { return table.buckets + offsets[i]; }, look_up);
    } else {
#pragma GCC unroll 4
      for (std::size_t i = 0; i < codes.size; ++i) look_up(i);
    }
    follow(table, codes, offsets, ids);
  }

  static void find_filtered(const HashView& view, BloomView filter, Codes codes, RowId* ids) {
    const HashView table = view;
    alignas(64) std::uint64_t words[block_rows];
    alignas(64) std::uint64_t lacking[block_rows];
    for_each_hash(table, codes, [&](std::size_t i, Batch hash) {
      filter.word(hash).store_aligned(words + i);
      // The compiler's own vectors, because xsimd shifts lanes by different counts one at a time.
      typedef std::uint64_t Lanes __attribute__((vector_size(sizeof(Batch))));  // NOLINT
      const Lanes bits = BloomView::bits(rabbet::load<Lanes>(&hash));
      __builtin_memcpy(lacking + i, &bits, sizeof bits);
    });
#pragma GCC unroll 8
    for (std::size_t i = 0; i < codes.size; ++i) lacking[i] &= ~filter.words[words[i]];

    RowId passed[block_rows + position_slack];
    const std::size_t count =
        select_equal<Arch, std::uint64_t>(lacking, codes.size, 0, true, 0, passed);
    std::uint64_t* const kept[2] = {words, lacking};
    for (int w = 0; w < Words; ++w) {
      for (std::size_t i = 0; i < count; ++i) kept[w][i] = codes.words[w][passed[i]];
    }
    RowId found[block_rows];
    find(table, true, {{words, lacking}, count}, found);
    __builtin_memset(ids, 0xFF, codes.size * sizeof(RowId));
    for (std::size_t i = 0; i < count; ++i) ids[passed[i]] = found[i];
  }

  /// The first empty slot, or else `slots`.
  RABBET_HOST_DEVICE static std::size_t vacancy(const Bucket<Words>& bucket) {
    constexpr std::size_t first = 15 - slots;
    const auto* line = reinterpret_cast<const RowId*>(&bucket);
    std::uint64_t empty = 0;
    for (std::size_t i = first / Ids::size * Ids::size; i < 16; i += Ids::size) {
      empty |= (Ids::load_aligned(line + i) == no_row).mask() << i;
    }
    return static_cast<unsigned>(__builtin_ctzll(empty >> first | 1U << slots));
  }

  /// For each 32-bit lane of a bucket: its slot, and which word of a code it holds, or `Words`.
  struct LaneRoles {
    alignas(64) RowId slot[16] = {}, part[16] = {};

    constexpr LaneRoles() {
      for (RowId lane = 0; lane < 16; ++lane) {
        const bool is_code = lane < 2 * Words * slots;
        slot[lane] = is_code ? lane / 2 % slots : lane - 2 * Words * slots;
        part[lane] = is_code ? lane / 2 / slots : Words;
      }
    }
  };
  static constexpr LaneRoles roles{};

  /// Rewrites the whole line. A store to the slot alone would have an address that depends on the
  /// line's load, and the processor would make the next entry's load wait for it.
  RABBET_HOST_DEVICE static void write(Bucket<Words>& bucket, RowId slot,
                                       const Entry<Words>& entry) {
    auto* line = reinterpret_cast<RowId*>(&bucket);
    for (std::size_t i = 0; i < 16; i += Ids::size) {
      Ids fresh(entry.row);
      for (RowId w = 0; w < Words; ++w) {
        fresh = xsimd::select(Ids::load_aligned(roles.part + i) == w,
                              xsimd::bitwise_cast<RowId>(Batch(entry.code[w])), fresh);
      }
      xsimd::select(Ids::load_aligned(roles.slot + i) == slot, fresh, Ids::load_aligned(line + i))
          .store_aligned(line + i);
    }
  }

  /// Adds to `added` if the code is new. Returns false if there is no room for it.
  RABBET_HOST_DEVICE static bool place(const HashView& table, std::uint64_t offset,
                                       Entry<Words>& entry, std::size_t& added) {
    for (std::uint64_t step = 0; step < longest_search; ++step, offset = table.next(offset)) {
      auto& bucket = table.at<Words>(offset);
      const std::size_t same = match(bucket, [&](int w) { return entry.code[w]; });
      const std::size_t vacant = vacancy(bucket);
      const bool repeat = same < vacant;
      const std::size_t slot = repeat ? same : vacant;
      if (slot == slots) [[unlikely]] {
        bucket.ids[slots] = overflowed;
        continue;
      }
      write(bucket, repeat ? no_row : static_cast<RowId>(slot), entry);
      added += repeat ? 0 : 1;
      entry.code[0] = Placement::of(table.buckets, bucket.ids + slot, repeat).bits;
      return true;
    }
    return false;
  }

  static std::size_t insert(const HashView& view, Entry<Words>* entries, std::size_t size) {
    const HashView table = view;
    std::uint64_t offsets[block_rows];
    std::size_t added = 0;
    bool fits = true;
    for_each_prefetched(
        size,
        [&](std::size_t i) {
          offsets[i] = table.home(table.hash<Words>([&](int w) { return entries[i].code[w]; }));
          return table.buckets + offsets[i];
        },
        [&](std::size_t i) { fits &= place(table, offsets[i], entries[i], added); });
    return fits ? added : table_full;
  }

  static constexpr HashLoops<Words> loops() { return {homes, find, find_filtered, insert}; }
};

}  // namespace
}  // namespace rabbet::cpu
