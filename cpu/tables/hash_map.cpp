#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>

#include "cpu/parallel.hpp"
#include "cpu/prefetch.hpp"
#include "cpu/simd/dispatch.hpp"
#include "cpu/tables/code_map.hpp"
#include "kernels/table_size.hpp"

namespace rabbet::cpu {
namespace {

template <int Words>
class HashMap final : public FillableMap<Words> {
  using Base = FillableMap<Words>;
  static constexpr std::size_t slots = Bucket<Words>::slots;
  static constexpr std::size_t slice_buckets = 512;

 public:
  HashMap(const Context& context, std::size_t keys, std::uint64_t seed) {
    const std::size_t wanted = hash_table_bytes(keys, Words) / 64;
    const std::size_t slice = std::min(std::bit_ceil(wanted), slice_buckets);
    buckets_ = context.allocate<std::byte>(round_up(wanted, slice) * 64);
    view_ = {buckets_.data(), buckets_.size() / 64, slice * 64, seed};
    part_shift_ = Base::part_shift(context, buckets_.size());
  }

  void find(const SimdTable& simd, Codes codes, RowId* ids) const override {
    const auto& loops = simd.hash(Words);
    if (bloom_.empty()) return loops.find(view_, buckets_.size() > near_bytes, codes, ids);
    loops.find_filtered(view_, {bloom_.data(), bloom_.size()}, codes, ids);
  }

  std::size_t bytes() const override { return buckets_.size() + bloom_.size() * 8; }

  // Two buckets map onto one word of the filter, so the threads of different parts share none.
  void add_bloom_filter(const Context& context) override {
    const auto words = context.allocate<std::uint64_t>(view_.size / 2);
    const BloomView filter{words.data(), words.size()};
    parallel_for(context, parts(), [&](std::size_t part) {
      const auto [first, end] = extent(part);
      std::fill(&words[first / 128], words.data() + end / 128, 0);
      simd_table(context).hash(Words).fill_filter(view_, filter, first, end);
    });
    bloom_ = words;
  }

  std::size_t parts() const override { return ((buckets_.size() - 1) >> part_shift_) + 1; }

  void parts_of(const SimdTable& simd, Codes codes, std::uint16_t* parts) const override {
    simd.hash(Words).parts(view_, codes, part_shift_, parts);
  }

  void clear(std::size_t part) override {
    const auto [first, end] = extent(part);
    std::memset(&buckets_[first], 0xFF, end - first);
  }

  std::size_t insert(const SimdTable& simd, Entries entries) override {
    return simd.hash(Words).insert(view_, entries);
  }

  void* memory() const override { return buckets_.data(); }
  std::size_t capacity() const override { return view_.size * slots * 3 / 4; }

  // Buckets are in hash order at any size, so each new part reads one stretch of the old table.
  bool grow(const Context& context, std::size_t keys, RowId keep_below) override {
    const SimdTable& simd = simd_table(context);
    HashMap larger(context, keys, view_.seed);
    std::atomic<bool> fits = true;
    const auto old_slice = [&](std::size_t offset) {
      const auto scaled =
          static_cast<std::size_t>(UInt128{offset} * view_.size / larger.view_.size);
      return scaled & ~(view_.slice_bytes - 1);
    };
    parallel_for(context, larger.parts(), [&](std::size_t part) {
      larger.clear(part);
      if (keep_below == 0) return;
      const auto [first, end] = larger.extent(part);
      const std::size_t old_end = std::min(old_slice(end) + view_.slice_bytes, buckets_.size());
      for (std::size_t at = old_slice(first); at < old_end; at += move_bytes) {
        if (!move(simd, {at, std::min(at + move_bytes, old_end)}, keep_below, larger, part))
          fits = false;
      }
    });
    *this = std::move(larger);
    return fits;
  }

 private:
  struct Extent {
    std::size_t first, end;
  };

  Extent extent(std::size_t part) const {
    return {part << part_shift_, std::min((part + 1) << part_shift_, buckets_.size())};
  }

  static constexpr std::size_t move_bytes = block_rows / slots * 64;

  /// Inserts those of some buckets' codes that belong to one part of another map.
  bool move(const SimdTable& simd, Extent from, RowId keep_below, HashMap& to,
            std::size_t part) const {
    std::uint64_t words[Words][block_rows];
    RowId ids[block_rows];
    std::uint16_t parts[block_rows];
    std::size_t count = 0;
    for (std::size_t offset = from.first; offset < from.end; offset += 64) {
      const auto& bucket = view_.at<Words>(offset);
      for (int w = 0; w < Words; ++w) std::copy_n(bucket.codes[w], slots, words[w] + count);
      std::copy_n(bucket.ids, slots, ids + count);
      for (std::size_t slot = 0; slot < slots; ++slot) count += bucket.ids[slot] != no_row ? 1 : 0;
    }
    to.parts_of(simd, {{words[0], words[Words - 1]}, count}, parts);
    std::size_t kept = 0;
    for (std::size_t i = 0; i < count; ++i) {
      for (int w = 0; w < Words; ++w) words[w][kept] = words[w][i];
      ids[kept] = ids[i];
      kept += parts[i] == part && ids[i] < keep_below ? 1 : 0;
    }
    return to.insert(simd, {{words[0], words[Words - 1]}, ids, kept}) != table_full;
  }

  Buffer<std::byte> buckets_;
  Buffer<std::uint64_t> bloom_;
  HashView view_;
  int part_shift_;
};

}  // namespace

template <int Words>
std::unique_ptr<FillableMap<Words>> make_hash_map(const Context& context, std::size_t keys,
                                                  std::uint64_t seed) {
  return std::make_unique<HashMap<Words>>(context, keys, seed);
}

template std::unique_ptr<FillableMap<1>> make_hash_map(const Context&, std::size_t, std::uint64_t);
template std::unique_ptr<FillableMap<2>> make_hash_map(const Context&, std::size_t, std::uint64_t);

}  // namespace rabbet::cpu
