#include <algorithm>

#include "core/seed.hpp"
#include "gpu/reduce.cuh"
#include "gpu/tables/code_map.cuh"
#include "gpu/tables/hash_table.cuh"
#include "gpu/tables/lookup.cuh"
#include "gpu/tables/slices.cuh"
#include "kernels/device_table_size.hpp"

namespace rabbet::gpu {
namespace {

RABBET_DEVICE Insertions counted(Insertion result) {
  return {result == Insertion::fresh ? 1U : 0U, result == Insertion::repeat ? 1U : 0U,
          result == Insertion::full ? 1U : 0U};
}

/// Sets `deferred` where a code's bucket was full.
Insertions fill_buckets(const Context& context, HashTable table, CodesView codes,
                        std::uint8_t* deferred) {
  return reduce<Insertions>(context, codes.size, [=] RABBET_DEVICE(std::size_t at) {
    const Insertions done =
        codes.usable(at) ? counted(table.insert(codes.code(at), codes.row(at))) : Insertions{};
    deferred[at] = static_cast<std::uint8_t>(done.deferred);
    return done;
  });
}

/// Null `deferred` stands for every usable code. Once one finds no room the others give up too.
Insertions fill_stash(const Context& context, HashTable table, CodesView codes,
                      const std::uint8_t* deferred) {
  const auto flag = make_filled<std::uint32_t>(context.working, 1, 0);
  std::uint32_t* is_full = flag.data();
  return reduce<Insertions>(context, codes.size, [=] RABBET_DEVICE(std::size_t at) {
    if (deferred == nullptr ? !codes.usable(at) : deferred[at] == 0) return Insertions{};
    return counted(
        table.stash.insert(table.hash(codes.code(at)), codes, static_cast<RowId>(at), is_full));
  });
}

/// Both are ordered by the hash's high bits, so this streams through them.
void fill_bloom(HashTable table, BloomView bloom) {
  const std::size_t slots = table.buckets == nullptr ? 0 : std::size_t{2} << table.bits;
  for_each(slots + table.stash.size, [=] RABBET_DEVICE(std::size_t at) {
    std::uint64_t hash = 0;
    if (at < slots) {
      const std::uint64_t slot = table.buckets[at / 2].slots[at % 2];
      if (slot == empty_slot) return;
      hash = table.hash_in(at / 2, slot);
    } else {
      const StashSlot slot = table.stash.slots[at - slots];
      if (slot.row == no_row) return;
      hash = slot.hash;
    }
    atomic_or(bloom.words + bloom.word(hash), BloomView::bits(hash));
  });
}

class HashMap final : public CodeMap {
 public:
  HashMap(const Context& context, const CodesView& codes, const TableSpec& spec)
      : table_{nullptr, device_bucket_bits(codes.size), fresh_seed(), {}} {
    // A sample undercounts skewed keys, and a table that proves too small fails early.
    for (std::uint64_t expected = spec.expected_keys;; expected *= 8) {
      const std::uint64_t slots = device_compact_slots(codes.size, expected);
      if (slots == 0) break;
      if (try_stash(context, codes, nullptr, slots)) return;
    }
    partitioned_ = spec.strategy == Strategy::partitioned;
    stash_ = {};
    table_.stash = {};
    fill_with_buckets(context, codes);
  }

  std::size_t bytes() const override {
    return buckets_.size() * sizeof(SlotPair) + stash_.size() * sizeof(StashSlot) +
           bloom_.size() * sizeof(std::uint64_t);
  }

  void add_bloom_filter(const Context& context) override {
    bloom_ = make_filled<std::uint64_t>(context.working, device_bloom_words(keys), 0);
    fill_bloom(table_, filtered().bloom);
  }

  void find(const CodesView& codes, const Buffer<RowId>& out) const override {
    bloom_.empty() ? find_each(table_, codes, out) : find_each(filtered(), codes, out);
  }

  void contains(const CodesView& codes, const Mask& out) const override {
    bloom_.empty() ? find_each(table_, codes, out) : find_each(filtered(), codes, out);
  }

  RowPairs hits(const Context& context, const CodesView& codes) const override {
    // Few codes pass a filter, so ordering them all would not pay.
    if (!bloom_.empty()) return append_hits(context, filtered(), codes);
    return append_hits(context, table_, in_best_order(context, codes).view);
  }

 private:
  void fill_with_buckets(const Context& context, const CodesView& codes) {
    buckets_ = make_filled<SlotPair>(context.working, std::size_t{1} << table_.bits, 0xFF);
    table_.buckets = buckets_.data();
    const Codes ordered = in_best_order(context, codes);
    const auto deferred = make<std::uint8_t>(context.working, ordered.view.size);
    const Insertions done = fill_buckets(context, table_, ordered.view, deferred.data());
    record(done);
    // Buckets turn away about an eighth as many keys as they take, whatever a hot key's rows add.
    std::uint64_t slots = std::min<std::uint64_t>(3ULL * done.deferred, done.fresh / 2 + 64);
    while (slots > 0 && !try_stash(context, ordered.view, deferred.data(), slots)) slots *= 4;
  }

  /// False if the codes need more slots, or would make searches long.
  bool try_stash(const Context& context, const CodesView& codes, const std::uint8_t* deferred,
                 std::uint64_t slots) {
    slots = std::min(slots, std::uint64_t{1} << 32);
    stash_ = {};
    stash_ = make_filled<StashSlot>(context.working, slots, 0xFF);
    table_.stash = {stash_.data(), slots};
    const Insertions done = fill_stash(context, table_, codes, deferred);
    if (done.deferred > 0 || done.fresh > slots / 2) return false;
    record(done);
    return true;
  }

  void record(Insertions done) {
    keys += done.fresh;
    has_repeats = has_repeats || done.repeats > 0;
  }

  FilteredTable filtered() const { return {table_, {bloom_.data(), bloom_.size()}}; }

  Codes in_best_order(const Context& context, const CodesView& codes) const {
    return partitioned_ ? order_by_slice(context, codes, table_) : Codes{codes, {}};
  }

  bool partitioned_ = false;
  Buffer<SlotPair> buckets_;
  Buffer<StashSlot> stash_;
  Buffer<std::uint64_t> bloom_;
  HashTable table_;
};

}  // namespace

std::unique_ptr<CodeMap> build_hash_map(const Context& context, const CodesView& codes,
                                        const TableSpec& spec) {
  return std::make_unique<HashMap>(context, codes, spec);
}

}  // namespace rabbet::gpu
