#include "cpu/tables/numbering.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <numeric>
#include <utility>
#include <vector>

#include "cpu/parallel.hpp"
#include "cpu/prefetch.hpp"
#include "cpu/simd/dispatch.hpp"
#include "cpu/tables/rounds.hpp"

namespace rabbet::cpu {
namespace {

/// Takes the rows in rounds. In each, all threads first look their rows up and sort the misses by
/// part; then each part takes its misses, on one thread and in row order. Unique keys need one
/// round. Repeated keys soon cost one read-only look-up each, and there is one table and nothing to
/// merge.
template <int Words>
class Numberer {
 public:
  Numberer(const Context& context, const KeyColumns& keys, const KeyCodec& codec,
           FillableMap<Words>& map, bool with_ids, std::size_t few_repeats)
      : context_(context),
        simd_(simd_table(context)),
        keys_(keys),
        codec_(codec),
        map_(map),
        with_ids_(with_ids),
        few_repeats_(few_repeats) {
    out_.firsts = context.allocate<std::uint64_t>(ceil_div(keys.rows, 64));
  }

  std::optional<Numbering> run() {
    std::size_t rows = first_round_rows(map_.capacity(), keys_.rows);
    do {
      const auto added = run_round(rows);
      if (!added) return std::nullopt;
      done_ += rows;
      const Round round{rows, *added, out_.keys, keys_.rows - done_};
      const auto keys = keys_to_grow_for(map_.capacity(), round);
      if (keys && !map_.grow(context_, *keys, no_row)) return std::nullopt;
      rows = next_round_rows(map_.capacity(), round);
    } while (rows > 0);
    if (out_.count == keys_.rows) out_.ids = {};
    return std::move(out_);
  }

 private:
  /// Rows that the map did not have, with their codes.
  struct Misses {
    Buffer<std::uint64_t> words[Words];
    Buffer<RowId> rows;

    Misses() = default;
    Misses(const Context& context, std::size_t size) : rows(context.allocate<RowId>(size)) {
      for (auto& word : words) word = context.allocate<std::uint64_t>(size);
    }

    std::size_t size() const { return rows.size(); }
    bool empty() const { return rows.empty(); }

    Entries entries(std::size_t first, std::size_t count) const {
      return {
          {words[0].data() + first, words[Words - 1].data() + first}, rows.data() + first, count};
    }
    void prefetch(std::size_t i) const {
      for (const auto& word : words) __builtin_prefetch(&word[i], 1);
      __builtin_prefetch(&rows[i], 1);
    }
  };

  struct Morsel {
    std::size_t first = 0, rows = 0;
    Misses misses;            ///< By part, then by row.
    Buffer<RowId> starts;     ///< Where each part's misses start, and the last one's end.
    std::size_t unfound = 0;  ///< Misses and rejected rows; later, only those that are new.
    std::size_t first_id = 0;
  };

  /// Returns how many keys were new.
  std::optional<std::size_t> run_round(std::size_t rows) {
    if (with_ids_ && rows < keys_.rows) start_ids();
    std::size_t added = insert(find_misses(rows));
    if (added == table_full) {
      std::size_t misses = 0;
      for (const Morsel& morsel : morsels_) misses += morsel.misses.size();
      if (!map_.grow(context_, out_.keys + misses, static_cast<RowId>(done_))) return std::nullopt;
      added = insert(find_misses(rows));
      if (added == table_full) return std::nullopt;
    }
    out_.keys += added;
    settle(added, rows);
    morsels_.clear();
    return added;
  }

  void start_ids() {
    if (out_.ids.empty()) out_.ids = context_.allocate<RowId>(keys_.rows);
  }

  template <class F>
  void for_each_morsel(F use) {
    parallel_for(context_, morsels_.size(), [&](std::size_t m) { use(morsels_[m]); });
  }

  std::span<Morsel> find_misses(std::size_t rows) {
    // Long enough that each part gets a run of misses worth fetching.
    const std::size_t step =
        std::clamp(std::bit_ceil(map_.parts()) * 512, morsel_rows / 4, morsel_rows);
    morsels_.assign(ceil_div(rows, step), {});
    for (std::size_t m = 0; m < morsels_.size(); ++m) {
      morsels_[m].first = done_ + m * step;
      morsels_[m].rows = std::min(step, rows - m * step);
    }
    for_each_morsel([&](Morsel& morsel) { find_misses(morsel); });
    return morsels_;
  }

  /// A morsel's misses in row order.
  struct Staged {
    Misses misses;
    Buffer<std::uint16_t> parts;
    std::size_t size = 0;
  };

  void find_misses(Morsel& morsel) const {
    Staged staged{{context_, morsel.rows},
                  context_.allocate<std::uint16_t>(map_.parts() > 1 ? morsel.rows : 0)};
    CodeSpan span(context_, codec_, keys_.readers);
    const std::size_t end = morsel.first + morsel.rows;
    for (std::size_t first = morsel.first; first < end; first += span_rows) {
      span.encode(first, std::min(span_rows, end - first));
      morsel.unfound += stage_misses(first, span, staged);
    }
    if (staged.size > 0) sort_by_part(staged, morsel);
  }

  /// Flags every row that is not found as a first, for now, and returns how many there are.
  std::size_t stage_misses(std::size_t first, const CodeSpan& span, Staged& staged) const {
    const Codes codes = span.codes();
    RowId* rows = &staged.misses.rows[staged.size];
    std::uint8_t skipped[span_rows];
    if (done_ == 0) {
      std::fill_n(skipped, codes.size, 0);
    } else {
      RowId* ids = with_ids_ ? &out_.ids[first] : rows;
      map_.find_unless_rejected(simd_, span, ids);
      simd_.found_to_mask(ids, codes.size, skipped);
    }
    simd_.mask_to_bits(skipped, codes.size, false, &out_.firsts[first / 64]);
    if (const std::uint8_t* rejected = span.rejected()) {
      for (std::size_t i = 0; i < codes.size; ++i) skipped[i] |= rejected[i];
    }
    Codes misses{{},
                 simd_.select_mask(skipped, codes.size, false, static_cast<RowId>(first), rows)};
    for (int w = 0; w < Words; ++w) {
      std::uint64_t* out = &staged.misses.words[w][staged.size];
      const std::uint64_t* in = codes.words[w];
      misses.words[w] = out;
      if (misses.size == codes.size) {
        std::copy_n(in, codes.size, out);
      } else {
        for (std::size_t i = 0; i < misses.size; ++i) out[i] = in[rows[i] - first];
      }
    }
    if (map_.parts() > 1) map_.parts_of(simd_, misses, &staged.parts[staged.size]);
    staged.size += misses.size;
    return simd_.count_bits(&out_.firsts[first / 64], ceil_div(codes.size, 64));
  }

  void sort_by_part(const Staged& staged, Morsel& morsel) const {
    const std::size_t size = staged.size;
    morsel.starts = context_.allocate<RowId>(map_.parts() + 1);
    std::ranges::fill(morsel.starts, 0);
    RowId* cursors = morsel.starts.data() + 1;  // Each ends at the next part's start.
    if (map_.parts() == 1) cursors[0] = static_cast<RowId>(size);
    // Misses that are kept should not hold on to much more than they use.
    const bool in_place = map_.parts() == 1 && size > morsel.rows / 2;
    morsel.misses = in_place ? staged.misses : Misses(context_, size);
    morsel.misses.rows = morsel.misses.rows.slice(0, size);
    if (in_place) return;
    const Entries in = staged.misses.entries(0, size);
    const Entries out = morsel.misses.entries(0, size);
    const auto move = [&, rows = morsel.misses.rows.data()](std::size_t from, std::size_t to) {
      for (int w = 0; w < Words; ++w) out.words[w][to] = in.words[w][from];
      rows[to] = in.rows[from];
    };
    if (map_.parts() == 1) {
      for (std::size_t i = 0; i < size; ++i) move(i, i);
      return;
    }
    const std::uint16_t* parts = staged.parts.data();
    for (std::size_t i = 0; i < size; ++i) {
      if (i % 8 == 0) morsel.misses.prefetch(i);  // No processor follows a stream for each part.
      ++cursors[parts[i]];
    }
    std::exclusive_scan(cursors, cursors + map_.parts(), cursors, RowId{0});
    for (std::size_t i = 0; i < size; ++i) move(i, cursors[parts[i]]++);
  }

  /// New keys get their first rows as ids. No earlier round gave an id that high.
  std::size_t insert(std::span<Morsel> morsels) {
    std::vector<const Morsel*> busy;
    for (const Morsel& morsel : morsels) {
      if (!morsel.misses.empty()) busy.push_back(&morsel);
    }
    if (busy.empty() && done_ > 0) return 0;
    std::atomic<std::size_t> added = 0;
    std::atomic<bool> full = false;
    parallel_for(context_, map_.parts(), [&](std::size_t part) {
      if (done_ == 0) map_.clear(part);
      const std::size_t count = full ? table_full : insert_part(busy, part);
      if (count == table_full) full = true;
      added += count;
    });
    return full ? table_full : added.load();
  }

  std::size_t insert_part(std::span<const Morsel* const> morsels, std::size_t part) {
    std::size_t added = 0;
    for (std::size_t m = 0; m < morsels.size(); ++m) {
      if (m + 4 < morsels.size()) __builtin_prefetch(&morsels[m + 4]->starts[part]);
      if (m + 1 < morsels.size()) prefetch(*morsels[m + 1], part);
      const Morsel& morsel = *morsels[m];
      const std::size_t end = morsel.starts[part + 1];
      for (std::size_t first = morsel.starts[part]; first < end; first += block_rows) {
        const std::size_t count =
            map_.insert(simd_, morsel.misses.entries(first, std::min(end - first, block_rows)));
        if (count == table_full) return table_full;
        added += count;
      }
    }
    return added;
  }

  static void prefetch(const Morsel& morsel, std::size_t part) {
    const std::size_t first = morsel.starts[part];
    const std::size_t end = std::min<std::size_t>(morsel.starts[part + 1], first + 384);
    for (std::size_t i = first; i < end; i += 8) morsel.misses.prefetch(i);
  }

  /// Finds which of the round's rows are really firsts, and gives every row its final id.
  void settle(std::size_t added, std::size_t rows) {
    std::size_t misses = 0;
    for (const Morsel& morsel : morsels_) misses += morsel.misses.size();
    if (added < misses && misses - added <= few_repeats_ && rows == keys_.rows)
      return number_sparsely(misses - added);
    if (added < misses) for_each_morsel([&](Morsel& morsel) { unflag_repeats(morsel); });
    for (Morsel& morsel : morsels_) {
      morsel.first_id = out_.count;
      out_.count += morsel.unfound;
    }
    if (!with_ids_ || (out_.ids.empty() && out_.count == rows)) return;
    start_ids();
    for_each_morsel([&](const Morsel& morsel) { number_firsts(morsel); });
    if (added == misses) return;
    for_each_morsel([&](const Morsel& morsel) {
      for_each_placed(morsel, true, [&](RowId row, const RowId* id) { out_.ids[row] = *id; });
    });
  }

  /// Leaves alone the ids of the keys that do not repeat, which are nearly all.
  void number_sparsely(std::size_t repeats) {
    struct Repeat {
      RowId row;
      RowId* id;
    };
    const auto listed = context_.allocate<Repeat>(repeats);
    for_each_morsel([&](Morsel& morsel) { unflag_repeats(morsel); });
    std::size_t total = 0;
    for (Morsel& morsel : morsels_) {
      morsel.first_id = total;
      total += morsel.rows - morsel.unfound;
    }
    for_each_morsel([&](const Morsel& morsel) {
      if (morsel.unfound == morsel.rows) return;
      Repeat* next = &listed[morsel.first_id];
      for_each_placed(morsel, true, [&](RowId row, RowId* id) { *next++ = {row, id}; });
    });
    const auto rows = context_.allocate<RowId>(2 * repeats);
    const auto groups = context_.allocate<RowId>(2 * repeats);
    std::size_t size = 0;
    const auto add = [&](RowId row, RowId id) {
      rows[size] = row;
      groups[size++] = static_cast<RowId>(id - keys_.rows);
    };
    out_.count = keys_.rows;
    for_each_prefetched(
        repeats, [&](std::size_t i) { return listed[i].id; },
        [&](std::size_t i) {
          RowId& id = *listed[i].id;
          if (id < keys_.rows) {
            const RowId first = std::exchange(id, static_cast<RowId>(out_.count++));
            add(first, id);
          }
          add(listed[i].row, id);
        });
    out_.shared_rows = rows.slice(0, size);
    out_.ids = groups.slice(0, size);
  }

  void unflag_repeats(Morsel& morsel) const {
    std::uint64_t* firsts = out_.firsts.data();
    std::size_t repeats = 0;
    const Entries misses = morsel.misses.entries(0, morsel.misses.size());
    for (std::size_t i = 0; i < misses.size; ++i) {
      const std::uint64_t repeat = Placement{misses.words[0][i]}.repeat() ? 1 : 0;
      firsts[misses.rows[i] / 64] ^= repeat << (misses.rows[i] % 64);
      repeats += repeat;
    }
    morsel.unfound -= repeats;
  }

  void number_firsts(const Morsel& morsel) const {
    if (morsel.unfound == 0) return;
    RowId* ids = out_.ids.data();
    auto id = static_cast<RowId>(morsel.first_id);
    for_each_block(morsel.first, morsel.rows, [&](std::size_t first, std::size_t count) {
      RowId rows[block_rows + position_slack];
      const std::size_t firsts = simd_.select_bits(&out_.firsts[first / 64], ceil_div(count, 64),
                                                   static_cast<RowId>(first), rows);
      for (std::size_t i = 0; i < firsts; ++i) ids[rows[i]] = id++;
    });
    if (morsel.first_id == morsel.first && morsel.unfound == morsel.rows) return;
    for_each_placed(morsel, false, [&](RowId row, RowId* in_map) { *in_map = ids[row]; });
  }

  /// Calls `use(row, its id in the map)` for the misses that were repeats, or that were not.
  template <class F>
  void for_each_placed(const Morsel& morsel, bool repeats, F use) const {
    constexpr std::size_t group = 512;
    void* memory = map_.memory();
    for (std::size_t first = 0; first < morsel.misses.size(); first += group) {
      RowId rows[group];
      RowId* ids[group];
      std::size_t count = 0;
      for (std::size_t i = first; i < std::min(first + group, morsel.misses.size()); ++i) {
        const Placement placement{morsel.misses.words[0][i]};
        rows[count] = morsel.misses.rows[i];
        ids[count] = placement.id(memory);
        count += placement.repeat() == repeats ? 1 : 0;
      }
      for (std::size_t i = 0; i < count; ++i) __builtin_prefetch(ids[i]);
      for (std::size_t i = 0; i < count; ++i) use(rows[i], ids[i]);
    }
  }

  const Context& context_;
  const SimdTable& simd_;
  const KeyColumns& keys_;
  const KeyCodec& codec_;
  FillableMap<Words>& map_;
  bool with_ids_;
  std::size_t few_repeats_;

  std::size_t done_ = 0;  ///< The rows of earlier rounds.
  std::vector<Morsel> morsels_;
  Numbering out_;
};

}  // namespace

template <int Words>
std::optional<Numbering> number_keys(const Context& context, const KeyColumns& keys,
                                     const KeyCodec& codec, FillableMap<Words>& map, bool with_ids,
                                     std::size_t few_repeats) {
  return Numberer<Words>(context, keys, codec, map, with_ids, few_repeats).run();
}

template std::optional<Numbering> number_keys(const Context&, const KeyColumns&, const KeyCodec&,
                                              FillableMap<1>&, bool, std::size_t);
template std::optional<Numbering> number_keys(const Context&, const KeyColumns&, const KeyCodec&,
                                              FillableMap<2>&, bool, std::size_t);

}  // namespace rabbet::cpu
