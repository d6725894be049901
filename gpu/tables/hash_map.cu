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

Insertions fill_stash(const Context& context, HashTable table, CodesView codes,
                      const std::uint8_t* deferred) {
  return reduce<Insertions>(context, codes.size, [=] RABBET_DEVICE(std::size_t at) {
    if (deferred[at] == 0) return Insertions{};
    return counted(table.stash.insert(table.hash(codes.code(at)), codes, static_cast<RowId>(at)));
  });
}

/// Both are ordered by the hash's high bits, so this streams through them.
void fill_bloom(HashTable table, BloomView bloom) {
  const std::size_t slots = std::size_t{2} << table.bits;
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
  HashMap(const Context& context, const CodesView& codes, bool partitioned)
      : partitioned_(partitioned),
        buckets_(make_filled<SlotPair>(context.working,
                                       std::size_t{1} << device_bucket_bits(codes.size), 0xFF)),
        table_{buckets_.data(), device_bucket_bits(codes.size), fresh_seed(), {}} {
    const Codes ordered = in_best_order(context, codes);
    const auto deferred = make<std::uint8_t>(context.working, ordered.view.size);
    Insertions done = fill_buckets(context, table_, ordered.view, deferred.data());
    if (done.deferred > 0) {
      const std::size_t size = std::min(std::size_t{3} * done.deferred, std::size_t{1} << 32);
      stash_ = make_filled<StashSlot>(context.working, size, 0xFF);
      table_.stash = {stash_.data(), size};
      done.add(fill_stash(context, table_, ordered.view, deferred.data()));
    }
    keys = done.fresh;
    has_repeats = done.repeats > 0;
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
  FilteredTable filtered() const { return {table_, {bloom_.data(), bloom_.size()}}; }

  Codes in_best_order(const Context& context, const CodesView& codes) const {
    return partitioned_ ? order_by_slice(context, codes, table_) : Codes{codes, {}};
  }

  bool partitioned_;
  Buffer<SlotPair> buckets_;
  Buffer<StashSlot> stash_;
  Buffer<std::uint64_t> bloom_;
  HashTable table_;
};

}  // namespace

std::unique_ptr<CodeMap> build_hash_map(const Context& context, const CodesView& codes,
                                        bool partitioned) {
  return std::make_unique<HashMap>(context, codes, partitioned);
}

}  // namespace rabbet::gpu
