#pragma once

// Hash build and probe. See loops.hpp for how these loops are compiled.

#include <cstddef>
#include <cstdint>
#include <xsimd/xsimd.hpp>

#include "cpu/simd/pipeline.hpp"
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
    return static_cast<unsigned>(__builtin_ctz(static_cast<unsigned>(bits) | ~0U << slots));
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

  RABBET_HOST_DEVICE static RowId look(const Bucket<Words>& bucket, const Codes& codes,
                                       std::size_t i) {
    return bucket.ids[first_slot(matches(bucket, codes, i))];
  }

  static void parts(const HashView& view, Codes codes, int shift, std::uint16_t* parts) {
    const HashView table = view;
    pipeline<Batch, false>(
        codes, [&](std::size_t, auto word) { return table.home(table.hash<Words>(word)) >> shift; },
        [&](std::uint64_t part, std::size_t i) { parts[i] = static_cast<std::uint16_t>(part); });
  }

  /// Calls `visit(bucket, i)` with the bucket that lies `step` after each code's first.
  template <bool distant, class Visit>
  RABBET_HOST_DEVICE static void visit_buckets(const HashView& table, const Codes& codes,
                                               std::uint64_t step, Visit visit) {
    const auto addresses = [&](std::size_t, auto word) {
      const Batch home = table.home(table.hash<Words>(word));
      return (step == 0 ? home : table.after(home, step)) + address_of(table.buckets);
    };
    pipeline<Batch, distant>(codes, addresses, [&](std::uint64_t address, std::size_t i) {
      visit(at_address<Bucket<Words>>(address), i);
    });
  }

  /// Rows whose search goes on.
  struct Pending {
    RowId rows[span_rows + position_slack];
    std::size_t count = 0;

    void add_overflowed(const RowId* ids, std::size_t size) {
      count = select_equal<Arch>(ids, size, overflowed, true, 0, rows);
    }
  };

  /// Sets the id of each pending row to `visit(bucket, some codes, its place there, row)`, from
  /// `step` buckets after its first and for as long as that is `overflowed`. All go one bucket at a
  /// time and in order, so no branch depends on the data. Leaves pending those that have gone
  /// further than any code lies.
  template <class Visit>
  RABBET_HOST_DEVICE static void visit_further(const HashView& table, const Codes& codes,
                                               std::uint64_t step, Pending& pending,
                                               RowId* __restrict ids, Visit visit) {
    constexpr std::size_t most = 2 * block_rows;
    alignas(64) std::uint64_t words[Words][most];
    RowId found[most], again[most + position_slack];
    for (; pending.count > 0 && step < longest_search; ++step) {
      std::size_t kept = 0;
      for (std::size_t first = 0; first < pending.count; first += most) {
        const RowId* rows = pending.rows + first;
        const std::size_t count = pending.count - first < most ? pending.count - first : most;
        for (int w = 0; w < Words; ++w) {
#pragma GCC unroll 4
          for (std::size_t p = 0; p < count; ++p) words[w][p] = codes.words[w][rows[p]];
        }
        const Codes some{{words[0], words[Words - 1]}, count};
        visit_buckets<true>(table, some, step, [&](Bucket<Words>& bucket, std::size_t p) {
          ids[rows[p]] = found[p] = visit(bucket, some, p, rows[p]);
        });
        const std::size_t left = select_equal<Arch>(found, count, overflowed, true, 0, again);
        for (std::size_t p = 0; p < left; ++p) pending.rows[kept++] = rows[again[p]];
      }
      pending.count = kept;
    }
  }

  static void follow(const HashView& view, Codes codes, std::uint64_t step, Pending& pending,
                     RowId* ids) {
    const HashView table = view;
    visit_further(table, codes, step, pending, ids,
                  [&](const Bucket<Words>& bucket, const Codes& some, std::size_t p, RowId) {
                    return look(bucket, some, p);
                  });
    for (std::size_t p = 0; p < pending.count; ++p) ids[pending.rows[p]] = no_row;
  }

  static void find(const HashView& view, bool distant, Codes codes, RowId* __restrict ids) {
    const HashView table = view;
    const auto visit = [&](const Bucket<Words>& bucket, std::size_t i) {
      ids[i] = look(bucket, codes, i);
    };
    if (distant) {
      visit_buckets<true>(table, codes, 0, visit);
    } else {
      visit_buckets<false>(table, codes, 0, visit);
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
    alignas(64) std::uint64_t lacking[block_rows], present[block_rows];
    const auto addresses = [&](std::size_t i, auto word) {
      const Batch hash = table.hash<Words>(word);
      store_filter_bits(hash, lacking + i);
      return (filter.word(hash) << 3) + address_of(filter.words);
    };
    pipeline<Batch, distant>(codes, addresses, [&](std::uint64_t address, std::size_t i) {
      copy_word(at_address<std::uint64_t>(address), present[i]);
    });
    for (std::size_t i = 0; i < codes.size; ++i) lacking[i] &= ~present[i];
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
      for_each_vector<Batch>({{copies[0], copies[Words - 1]}, count},
                             [&](std::size_t i, auto word) {
                               const Batch hash = table.hash<Words>(word);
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
  RABBET_HOST_DEVICE static void lower(Bucket<Words>& bucket, std::size_t slot, const Codes& codes,
                                       std::size_t i, RowId row) {
    auto* line = reinterpret_cast<RowId*>(&bucket);
    for (std::size_t at = 0; at < 16; at += Ids::size) {
      const Ids word = Ids::load_aligned(roles.word + at);
      Ids fresh = xsimd::select(word == Words, Ids(row), Ids(0));
      for (RowId w = 0; w < Words; ++w) {
        fresh =
            xsimd::select(word == w, xsimd::bitwise_cast<RowId>(Batch(codes.words[w][i])), fresh);
      }
      xsimd::min(Ids::load_aligned(line + at), fresh | Ids::load_aligned(roles.outside[slot] + at))
          .store_aligned(line + at);
    }
  }

  static std::size_t insert(const HashView& view, Entries entries) {
    const HashView table = view;
    const Codes codes{{entries.words[0], entries.words[1]}, entries.size};
    RowId ids[block_rows];
    const RowId* places[block_rows];
    const auto place = [&](Bucket<Words>& bucket, const Codes& some, std::size_t p, std::size_t i) {
      const std::size_t slot = first_slot(matches(bucket, some, p) | vacancies(bucket));
      lower(bucket, slot, some, p, entries.rows[i]);
      places[i] = &bucket.ids[slot];
      return bucket.ids[slot];
    };
    visit_buckets<true>(table, codes, 0, [&](Bucket<Words>& bucket, std::size_t i) {
      ids[i] = place(bucket, codes, i, i);
    });
    Pending pending;
    pending.add_overflowed(ids, codes.size);
    visit_further(table, codes, 1, pending, ids, place);
    if (pending.count > 0) return table_full;
    std::size_t repeats = 0;
    for (std::size_t i = 0; i < codes.size; ++i) {
      const bool repeat = ids[i] != entries.rows[i];
      repeats += repeat ? 1 : 0;
      const std::uint64_t offset = address_of(places[i]) - address_of(table.buckets);
      entries.words[0][i] = Placement::of(offset / sizeof(RowId), repeat).bits;
    }
    return codes.size - repeats;
  }

  static constexpr HashLoops loops() { return {parts, find, find_filtered, fill_filter, insert}; }
};

}  // namespace
}  // namespace rabbet::cpu
