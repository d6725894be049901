#include "cpu/tables/numbering.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <numeric>
#include <vector>

#include "cpu/parallel.hpp"
#include "cpu/simd/dispatch.hpp"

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
           FillableMap<Words>& map, bool with_ids)
      : context_(context),
        simd_(simd_table(context)),
        keys_(keys),
        codec_(codec),
        map_(map),
        with_ids_(with_ids) {
    out_.firsts = context.allocate<std::uint64_t>(ceil_div(keys.rows, 64));
  }

  std::optional<Numbering> run() {
    // Where keys repeat, a short first round spares most repeats the costlier insertion.
    const std::size_t capacity = map_.capacity();
    std::size_t rows = round_up(capacity >= keys_.rows ? capacity : capacity / 3 + 1, block_rows);
    do {
      rows = std::min(rows, keys_.rows - done_);
      const auto added = run_round(rows);
      if (!added) return std::nullopt;
      done_ += rows;
      if (!make_room(rows, *added)) return std::nullopt;
      rows = next_round_rows(rows, *added);
    } while (done_ < keys_.rows);
    if (out_.count == keys_.rows) out_.ids = {};
    return std::move(out_);
  }

 private:
  struct Morsel {
    std::size_t first = 0, rows = 0;
    Buffer<Entry<Words>> misses;  ///< By part, then by row.
    Buffer<RowId> starts;         ///< Where each part's misses start, and the last one's end.
    std::size_t unfound = 0;      ///< Misses and rejected rows; later, only those that are new.
    std::size_t first_id = 0;
  };

  /// Grows a map that is over its load, unless by little and with few new keys still to come.
  bool make_room(std::size_t last_rows, std::size_t added) {
    const std::size_t capacity = map_.capacity();
    if (out_.keys <= capacity) return true;
    const auto to_come =
        static_cast<std::size_t>(UInt128{added} * (keys_.rows - done_) / last_rows);
    if (out_.keys + to_come / 2 <= capacity + capacity / 8) return true;
    return map_.grow(context_, out_.keys + std::min(to_come, 2 * out_.keys), no_row);
  }

  /// As many rows as should take half the room left, if new keys keep coming at the last round's
  /// rate.
  std::size_t next_round_rows(std::size_t last_rows, std::size_t added) const {
    const std::size_t capacity = map_.capacity();
    const std::size_t room =
        std::max((capacity - std::min(capacity, out_.keys)) / 2, capacity / 16);
    const std::size_t most = std::max(capacity, 64 * morsel_rows);
    const double growth = std::min(4.0, static_cast<double>(room) / static_cast<double>(added + 1));
    const auto rows = static_cast<std::size_t>(static_cast<double>(last_rows) * growth);
    return round_up(std::min(rows + 1, most), block_rows);
  }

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
        std::clamp(std::bit_ceil(map_.parts()) * 128, morsel_rows / 4, morsel_rows);
    morsels_.assign(ceil_div(rows, step), {});
    for (std::size_t m = 0; m < morsels_.size(); ++m) {
      morsels_[m].first = done_ + m * step;
      morsels_[m].rows = std::min(step, rows - m * step);
    }
    for_each_morsel([&](Morsel& morsel) { find_misses(morsel); });
    return morsels_;
  }

  void find_misses(Morsel& morsel) const {
    const auto staged = context_.allocate<Entry<Words>>(morsel.rows);
    const auto parts = context_.allocate<std::uint16_t>(map_.parts() > 1 ? morsel.rows : 0);
    std::size_t misses = 0;
    CodeBlock block;
    for_each_block(morsel.first, morsel.rows, [&](std::size_t first, std::size_t count) {
      codec_.encode(simd_, keys_.readers, first, count, block);
      RowId positions[block_rows + position_slack];
      morsel.unfound += keep_misses(first, block, positions);
      const Codes codes = block.codes;
      if (!parts.empty()) map_.parts_of(simd_, codes, &parts[misses]);
      Entry<Words>* out = staged.data() + misses;
      for (std::size_t i = 0; i < codes.size; ++i) {
        for (int w = 0; w < Words; ++w) out[i].code[w] = codes.words[w][i];
        out[i].row = static_cast<RowId>(first + (codes.size == count ? i : positions[i]));
      }
      misses += codes.size;
    });
    if (misses > 0) sort_by_part(staged.slice(0, misses), parts, morsel);
  }

  /// Leaves in the block the codes to insert, and their `positions` unless that is all of them.
  /// Flags every row that was not found as a first, for now, and returns how many there are.
  std::size_t keep_misses(std::size_t first, CodeBlock& block, RowId* positions) const {
    const std::size_t count = block.codes.size;
    std::uint8_t found[block_rows];
    std::size_t unfound = count;
    if (done_ == 0) {
      std::fill_n(found, count, 0);
    } else {
      RowId scratch[block_rows];
      RowId* ids = with_ids_ ? &out_.ids[first] : scratch;
      map_.find_unless_rejected(simd_, block, ids);
      unfound -= simd_.count_found(ids, count);
      simd_.found_to_mask(ids, count, found);
    }
    simd_.mask_to_bits(found, count, false, &out_.firsts[first / 64]);
    if (const std::uint8_t* rejected = block.rejected) {
      for (std::size_t i = 0; i < count; ++i) found[i] |= rejected[i];
    } else if (unfound == count) {
      return unfound;
    }
    block.keep({positions, simd_.select_mask(found, count, false, 0, positions)}, Words);
    return unfound;
  }

  void sort_by_part(const Buffer<Entry<Words>>& staged, const Buffer<std::uint16_t>& parts,
                    Morsel& morsel) const {
    const std::size_t size = staged.size();
    morsel.starts = context_.allocate<RowId>(map_.parts() + 1);
    RowId* starts = morsel.starts.data();
    std::fill_n(starts, morsel.starts.size(), 0);
    if (parts.empty()) {
      starts[1] = static_cast<RowId>(size);
      morsel.misses = staged;
      if (size > morsel.rows / 2) return;
      morsel.misses = context_.allocate<Entry<Words>>(size);
      std::ranges::copy(staged, morsel.misses.data());
      return;
    }
    const std::uint16_t* part = parts.data();
    for (std::size_t i = 0; i < size; ++i) ++starts[part[i] + 1];
    std::exclusive_scan(starts + 1, morsel.starts.end(), starts + 1, RowId{0});
    morsel.misses = context_.allocate<Entry<Words>>(size);
    Entry<Words>* out = morsel.misses.data();
    const Entry<Words>* in = staged.data();
    for (std::size_t i = 0; i < size; ++i) out[starts[part[i] + 1]++] = in[i];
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

  /// A morsel may have only a few misses for a part. They are pooled into whole blocks, within
  /// which the table's cache misses overlap.
  std::size_t insert_part(std::span<const Morsel* const> morsels, std::size_t part) {
    Entry<Words> block[block_rows];
    Entry<Words>* origins[block_rows];
    std::size_t size = 0;
    std::size_t added = 0;
    const auto flush = [&] {
      const std::size_t count = map_.insert(simd_, block, size);
      for (std::size_t i = 0; i < size; ++i) origins[i]->code[0] = block[i].code[0];
      added += count;
      size = 0;
      return count != table_full;
    };
    for (std::size_t m = 0; m < morsels.size(); ++m) {
      if (m + 16 < morsels.size()) __builtin_prefetch(&morsels[m + 16]->starts[part]);
      if (m + 8 < morsels.size()) prefetch(misses_of(*morsels[m + 8], part));
      for (auto misses = misses_of(*morsels[m], part); !misses.empty();) {
        const std::size_t count = std::min(misses.size(), block_rows - size);
        std::copy_n(misses.data(), count, block + size);
        std::iota(origins + size, origins + size + count, misses.data());
        misses = misses.subspan(count);
        size += count;
        if (size == block_rows && !flush()) return table_full;
      }
    }
    return flush() ? added : table_full;
  }

  static std::span<Entry<Words>> misses_of(const Morsel& morsel, std::size_t part) {
    return {morsel.misses.data() + morsel.starts[part],
            morsel.misses.data() + morsel.starts[part + 1]};
  }

  static void prefetch(std::span<Entry<Words>> entries) {
    const auto bytes = std::as_bytes(entries);
    for (std::size_t at = 0; at < std::min<std::size_t>(bytes.size(), 1024); at += 64) {
      __builtin_prefetch(&bytes[at], 1);
    }
  }

  /// Finds which of the round's rows are really firsts, and gives every row its final id.
  void settle(std::size_t added, std::size_t rows) {
    std::size_t misses = 0;
    for (const Morsel& morsel : morsels_) misses += morsel.misses.size();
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

  void unflag_repeats(Morsel& morsel) const {
    std::uint64_t* firsts = out_.firsts.data();
    std::size_t repeats = 0;
    for (const Entry<Words>& entry : morsel.misses) {
      const std::uint64_t repeat = Placement{entry.code[0]}.repeat() ? 1 : 0;
      firsts[entry.row / 64] ^= repeat << (entry.row % 64);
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
        const Placement placement{morsel.misses[i].code[0]};
        rows[count] = morsel.misses[i].row;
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

  std::size_t done_ = 0;  ///< The rows of earlier rounds.
  std::vector<Morsel> morsels_;
  Numbering out_;
};

}  // namespace

template <int Words>
std::optional<Numbering> number_keys(const Context& context, const KeyColumns& keys,
                                     const KeyCodec& codec, FillableMap<Words>& map,
                                     bool with_ids) {
  return Numberer<Words>(context, keys, codec, map, with_ids).run();
}

template std::optional<Numbering> number_keys(const Context&, const KeyColumns&, const KeyCodec&,
                                              FillableMap<1>&, bool);
template std::optional<Numbering> number_keys(const Context&, const KeyColumns&, const KeyCodec&,
                                              FillableMap<2>&, bool);

}  // namespace rabbet::cpu
