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
  static constexpr std::size_t first_id = 15 - slots;  ///< Among the 32-bit lanes of a bucket.

  /// At any load that a table is meant for, a search this long means a bad seed.
  static constexpr std::uint64_t longest_search = 128;

  /// The first slot that has a bit, or else `slots`.
  RABBET_HOST_DEVICE static std::size_t first_slot(std::uint64_t bits) {
    return static_cast<unsigned>(__builtin_ctzll(bits | 1U << slots));
  }

  /// A bit for each slot that holds code `i`. Higher bits are arbitrary.
  RABBET_HOST_DEVICE static std::uint64_t matches(const Bucket<Words>& bucket, const Codes& codes,
                                                  std::size_t i) {
    const auto* line = reinterpret_cast<const std::uint64_t*>(&bucket);
    std::uint64_t hits = ~std::uint64_t{0};
#pragma GCC unroll 2
    for (int w = 0; w < Words; ++w) {
      const Batch wanted(codes.words[w][i]);
      std::uint64_t equal = 0;
      for (std::size_t j = w * slots / lanes * lanes; j < std::size_t(w + 1) * slots; j += lanes) {
        equal |= (Batch::load_aligned(line + j) == wanted).mask() << j;
      }
      hits &= equal >> (w * slots);
    }
    return hits;
  }

  RABBET_HOST_DEVICE static RowId look(const HashView& table, std::uint64_t offset,
                                       const Codes& codes, std::size_t i) {
    const auto& bucket = table.at<Words>(offset);
    return bucket.ids[first_slot(matches(bucket, codes, i))];
  }

  /// Calls `use(i, hashes)` for every vector of codes; the last one is padded.
  template <class F>
  RABBET_HOST_DEVICE static void for_each_hash(const HashView& table, const Codes& codes, F use) {
    std::size_t i = 0;
    for (; i + lanes <= codes.size; i += lanes) {
      prefetch_later_codes(codes, i);
      use(i, table.hash<Words>([&](int w) { return Batch::load_unaligned(codes.words[w] + i); }));
    }
    if (i == codes.size) return;
    use(i, table.hash<Words>([&](int w) {
      std::uint64_t rest[lanes] = {};
      for (std::size_t j = i; j < codes.size; ++j) rest[j - i] = codes.words[w][j];
      return Batch::load_unaligned(rest);
    }));
  }

  /// Takes `positions(i, hashes)` of every vector of codes, and calls `use(position, i)` for each
  /// code some rows later. With `distant`, `base[position]` is prefetched meanwhile. So the
  /// column's reads, the table's and the arithmetic all overlap.
  template <bool distant, class T, class Positions, class Use>
  RABBET_HOST_DEVICE static void pipeline(const HashView& table, const Codes& codes, const T* base,
                                          Positions positions, Use use) {
    alignas(64) std::uint64_t ring[ring_rows];
    // Hides what was just stored there: a lane is far cheaper to load than to take from a vector.
    const auto slots_of = [&](std::size_t i) {
      const std::uint64_t* at = ring + i % ring_rows;
      asm("" : "+r"(at));
      return at;
    };
    std::size_t done = 0;
    for_each_hash(table, codes, [&](std::size_t i, Batch hash) {
      positions(i, hash).store_aligned(ring + i % ring_rows);
      const std::uint64_t* early = slots_of(i);
#pragma GCC unroll 8
      for (std::size_t j = 0; j < (distant ? lanes : 0); ++j) __builtin_prefetch(base + early[j]);
      if (i < (distant ? lookahead : 32)) return;
      const std::uint64_t* due = slots_of(done);
#pragma GCC unroll 8
      for (std::size_t j = 0; j < lanes; ++j) use(due[j], done + j);
      done += lanes;
    });
    for (; done < codes.size; ++done) use(ring[done % ring_rows], done);
  }

  static void parts(const HashView& view, Codes codes, int shift, std::uint16_t* parts) {
    const HashView table = view;
    pipeline<false>(
        table, codes, table.buckets,
        [&](std::size_t, Batch hash) { return table.home(hash) >> shift; },
        [&](std::uint64_t part, std::size_t i) { parts[i] = static_cast<std::uint16_t>(part); });
  }

  /// Sets each id to `visit(offset of the code's first bucket, i)`.
  template <bool distant, class Visit>
  RABBET_HOST_DEVICE static void visit_homes(const HashView& table, const Codes& codes,
                                             RowId* __restrict ids, Visit visit) {
    pipeline<distant>(
        table, codes, table.buckets, [&](std::size_t, Batch hash) { return table.home(hash); },
        [&](std::uint64_t offset, std::size_t i) { ids[i] = visit(offset, i); });
  }

  /// Rows whose search goes on.
  struct Pending {
    RowId rows[span_rows + position_slack];
    std::size_t count = 0;

    void add_overflowed(const RowId* ids, std::size_t size) {
      count = select_equal<Arch>(ids, size, overflowed, true, 0, rows);
    }
  };

  /// Does the same for pending rows, from `step` buckets after the first and for as long as an id
  /// is `overflowed`. All go one bucket at a time and in order, so no branch depends on the data.
  /// Leaves pending those that have gone further than any code lies.
  template <class Visit>
  RABBET_HOST_DEVICE static void visit_further(const HashView& table, const Codes& codes,
                                               std::uint64_t step, Pending& waiting,
                                               RowId* __restrict ids, Visit visit) {
    RowId* pending = waiting.rows;
    std::size_t& count = waiting.count;
    std::uint64_t offsets[ring_rows];
    for (; count > 0 && step < longest_search; ++step) {
      std::size_t again = 0;
      for_each_prefetched(
          count,
          [&](std::size_t p) {
            const auto hash = table.hash<Words>([&](int w) { return codes.words[w][pending[p]]; });
            return table.buckets + (offsets[p % ring_rows] = table.after(table.home(hash), step));
          },
          [&](std::size_t p) {
            const RowId i = pending[p];
            const RowId id = visit(offsets[p % ring_rows], i);
            ids[i] = id;
            pending[again] = i;
            again += id == overflowed ? 1 : 0;
          });
      count = again;
    }
  }

  static void follow(const HashView& view, Codes codes, std::uint64_t step, Pending& pending,
                     RowId* ids) {
    const HashView table = view;
    visit_further(table, codes, step, pending, ids,
                  [&](std::uint64_t at, std::size_t i) { return look(table, at, codes, i); });
    for (std::size_t p = 0; p < pending.count; ++p) ids[pending.rows[p]] = no_row;
  }

  static void find(const HashView& view, bool distant, Codes codes, RowId* ids) {
    const HashView table = view;
    const auto visit = [&](std::uint64_t at, std::size_t i) { return look(table, at, codes, i); };
    if (distant) {
      visit_homes<true>(table, codes, ids, visit);
    } else {
      visit_homes<false>(table, codes, ids, visit);
    }
    Pending pending;
    pending.add_overflowed(ids, codes.size);
    follow(table, codes, 1, pending, ids);
  }

  /// On the compiler's own vectors, because xsimd shifts lanes by different counts one at a time.
  RABBET_HOST_DEVICE static void store_filter_bits(Batch hash, std::uint64_t* out) {
    typedef std::uint64_t Lanes __attribute__((vector_size(sizeof(Batch))));  // NOLINT
    const Lanes bits = BloomView::bits(rabbet::load<Lanes>(&hash));
    __builtin_memcpy(out, &bits, sizeof bits);
  }

  /// Adds the rows of one block that pass the filter.
  template <bool distant>
  static void test_block(const HashView& view, BloomView filter, Codes codes, RowId first,
                         Pending& passed) {
    const HashView table = view;
    alignas(64) std::uint64_t lacking[block_rows];
    const auto words = [&](std::size_t i, Batch hash) {
      store_filter_bits(hash, lacking + i);
      return filter.word(hash);
    };
    pipeline<distant>(table, codes, filter.words, words, [&](std::uint64_t word, std::size_t i) {
      lacking[i] &= ~filter.words[word];
    });
    passed.count += select_equal<Arch, std::uint64_t>(lacking, codes.size, 0, true, first,
                                                      passed.rows + passed.count);
  }

  static void find_filtered(const HashView& table, BloomView filter, Codes codes, RowId* ids) {
    const auto test = filter.size * 8 > far_bytes ? test_block<true> : test_block<false>;
    Pending passed;
    for (RowId first = 0; first < codes.size; first += block_rows) {
      const std::size_t rest = codes.size - first;
      const Codes block{{codes.words[0] + first, codes.words[Words - 1] + first},
                        rest < block_rows ? rest : block_rows};
      test(table, filter, block, first, passed);
    }
    __builtin_memset(ids, 0xFF, codes.size * sizeof(RowId));
    follow(table, codes, 0, passed, ids);
  }

  static void fill_filter(const HashView& view, BloomView filter, std::size_t first,
                          std::size_t end) {
    const HashView table = view;
    constexpr std::size_t group = 64;
    alignas(64) std::uint64_t copies[Words][group * slots + lanes];
    alignas(64) std::uint64_t words[group * slots + lanes];
    alignas(64) std::uint64_t bits[group * slots + lanes];
    while (first < end) {
      std::size_t count = 0;
      for (std::size_t b = 0; b < group && first < end; ++b, first += 64) {
        const auto& bucket = table.at<Words>(first);
        for (int w = 0; w < Words; ++w) {
          __builtin_memcpy(copies[w] + count, bucket.codes[w], sizeof bucket.codes[w]);
        }
        count += first_slot(vacancies(bucket));
      }
      for_each_hash(table, {{copies[0], copies[Words - 1]}, count}, [&](std::size_t i, Batch hash) {
        filter.word(hash).store_aligned(words + i);
        store_filter_bits(hash, bits + i);
      });
      for (std::size_t i = 0; i < count; ++i) filter.words[words[i]] |= bits[i];
    }
  }

  /// A bit for each empty slot. Higher bits are arbitrary.
  RABBET_HOST_DEVICE static std::uint64_t vacancies(const Bucket<Words>& bucket) {
    const auto* line = reinterpret_cast<const RowId*>(&bucket);
    std::uint64_t empty = 0;
    for (std::size_t i = first_id / Ids::size * Ids::size; i < 16; i += Ids::size) {
      empty |= (Ids::load_aligned(line + i) == no_row).mask() << i;
    }
    return empty >> first_id;
  }

  /// What the 32-bit lanes of a bucket are for.
  struct LaneRoles {
    alignas(64) RowId word[16] = {};  ///< Of a code; `Words` for an id, and more for the extra one.
    /// For each slot, zero in its lanes and else ones. The extra id's is `overflowed`.
    alignas(64) RowId outside[slots + 1][16] = {};

    constexpr LaneRoles() {
      for (RowId lane = 0; lane < 16; ++lane) {
        const RowId slot = lane < first_id ? lane / 2 % slots : lane - first_id;
        word[lane] = lane < first_id ? lane / 2 / slots : Words + slot / slots;
        for (RowId s = 0; s <= slots; ++s) {
          outside[s][lane] = s != slot ? no_row : s == slots ? overflowed : 0;
        }
      }
    }
  };
  static constexpr LaneRoles roles{};

  /// Lowers each lane of a slot to the entry's. That fills an empty slot, which is all ones; leaves
  /// one that has the code already, since no id is above its first row; and marks a full bucket.
  ///
  /// It rewrites the whole line. A store to the slot alone would have an address that depends on
  /// the line's load, and the processor would make the next entry's load wait for it.
  RABBET_HOST_DEVICE static void lower(Bucket<Words>& bucket, std::size_t slot,
                                       const Entries& entries, std::size_t i) {
    auto* line = reinterpret_cast<RowId*>(&bucket);
    for (std::size_t at = 0; at < 16; at += Ids::size) {
      const Ids word = Ids::load_aligned(roles.word + at);
      Ids fresh = xsimd::select(word == Words, Ids(entries.rows[i]), Ids(0));
      for (RowId w = 0; w < Words; ++w) {
        fresh =
            xsimd::select(word == w, xsimd::bitwise_cast<RowId>(Batch(entries.words[w][i])), fresh);
      }
      xsimd::min(Ids::load_aligned(line + at), fresh | Ids::load_aligned(roles.outside[slot] + at))
          .store_aligned(line + at);
    }
  }

  static std::size_t insert(const HashView& view, Entries entries) {
    const HashView table = view;
    const Codes codes{{entries.words[0], entries.words[1]}, entries.size};
    RowId ids[block_rows];
    std::uint64_t places[block_rows];
    const auto place = [&](std::uint64_t offset, std::size_t i) {
      auto& bucket = table.at<Words>(offset);
      const std::size_t slot = first_slot(matches(bucket, codes, i) | vacancies(bucket));
      lower(bucket, slot, entries, i);
      places[i] = offset + slot * sizeof(RowId);
      return bucket.ids[slot];
    };
    visit_homes<true>(table, codes, ids, place);
    Pending pending;
    pending.add_overflowed(ids, codes.size);
    visit_further(table, codes, 1, pending, ids, place);
    if (pending.count > 0) return table_full;
    std::size_t repeats = 0;
    for (std::size_t i = 0; i < codes.size; ++i) {
      const bool repeat = ids[i] != entries.rows[i];
      repeats += repeat ? 1 : 0;
      entries.words[0][i] = Placement::of(places[i] / sizeof(RowId) + first_id, repeat).bits;
    }
    return codes.size - repeats;
  }

  static constexpr HashLoops loops() { return {parts, find, find_filtered, fill_filter, insert}; }
};

}  // namespace
}  // namespace rabbet::cpu
