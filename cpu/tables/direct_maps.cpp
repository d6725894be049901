#include <algorithm>
#include <atomic>

#include "cpu/parallel.hpp"
#include "cpu/prefetch.hpp"
#include "cpu/simd/dispatch.hpp"
#include "cpu/tables/code_map.hpp"
#include "kernels/table_size.hpp"

namespace rabbet::cpu {
namespace {

class ArrayMap final : public FillableMap<1> {
 public:
  ArrayMap(const Context& context, std::size_t keys, CodeRange range)
      : ids_(context.allocate<RowId>(range.size + 1)),
        view_{ids_.data(), range},
        part_shift_(part_shift(context, ids_.size() * sizeof(RowId)) - 2),
        capacity_(keys + keys / 4) {}

  void find(const SimdTable& simd, Codes codes, RowId* ids) const override {
    simd.find_in_array(view_, codes, ids);
  }

  std::size_t bytes() const override { return ids_.size() * sizeof(RowId); }
  std::size_t parts() const override { return ((ids_.size() - 1) >> part_shift_) + 1; }

  void parts_of(const SimdTable& /*simd*/, Codes codes, std::uint16_t* parts) const override {
    const std::uint64_t min = view_.range.min;
    const int shift = part_shift_;
    for (std::size_t i = 0; i < codes.size; ++i) {
      parts[i] = static_cast<std::uint16_t>((codes.words[0][i] - min) >> shift);
    }
  }

  void clear(std::size_t part) override {
    std::fill(&ids_[part << part_shift_],
              ids_.data() + std::min((part + 1) << part_shift_, ids_.size()), no_row);
  }

  std::size_t insert(const SimdTable& /*simd*/, Entries entries) override {
    const ArrayView table = view_;
    std::size_t added = 0;
    const auto index = [&](std::size_t i) { return entries.words[0][i] - table.range.min; };
    for_each_prefetched(
        entries.size, [&](std::size_t i) { return table.ids + index(i); },
        [&](std::size_t i) {
          RowId& id = table.ids[index(i)];
          const bool repeat = id != no_row;
          id = std::min(id, entries.rows[i]);  // An id is never above its first row.
          added += repeat ? 0 : 1;
          entries.words[0][i] = Placement::of(index(i), repeat).bits;
        });
    return added;
  }

  void* memory() const override { return ids_.data(); }

  // An array is never full, so its capacity only paces the filling.
  std::size_t capacity() const override { return capacity_; }
  bool grow(const Context& /*context*/, std::size_t keys, RowId /*keep_below*/) override {
    capacity_ = keys;
    return true;
  }

 private:
  Buffer<RowId> ids_;
  ArrayView view_;
  int part_shift_;
  std::size_t capacity_;
};

class Bitmap final : public CodeMap {
 public:
  Bitmap(const Context& context, const KeyColumns& keys, const KeyCodec& codec, CodeRange range)
      : words_(context.allocate<std::uint32_t>(bitmap_bytes(range.size - 1) / 4)), range_(range) {
    // Each thread fills a copy of its own, as long as the copies are smaller than the keys.
    const std::size_t copies = std::clamp<std::size_t>(
        std::min(keys.rows * 8 / bytes(), keys.rows / morsel_rows), 1, thread_count(context));
    const auto others = context.allocate<std::uint32_t>((copies - 1) * words_.size());
    const auto copy = [&](std::size_t i) {
      return i == 0 ? words_.data() : &others[(i - 1) * words_.size()];
    };
    std::atomic<std::size_t> next = 0;
    parallel_for(context, copies, [&](std::size_t i) {
      std::fill_n(copy(i), words_.size(), 0);
      for (std::size_t first = 0; (first = next.fetch_add(morsel_rows)) < keys.rows;) {
        context.check_stop();
        add(context, keys, codec, first, copy(i));
      }
    });
    parallel_ranges(context, words_.size(), morsel_rows, [&](std::size_t first, std::size_t count) {
      for (std::size_t i = 1; i < copies; ++i) {
        std::transform(copy(0) + first, copy(0) + first + count, copy(i) + first, copy(0) + first,
                       std::bit_or<>());
      }
    });
  }

  void find(const SimdTable& simd, Codes codes, RowId* ids) const override {
    simd.find_in_bitmap({words_.data(), range_}, codes, ids);
  }

  std::size_t bytes() const override { return words_.size() * 4; }

 private:
  void add(const Context& context, const KeyColumns& keys, const KeyCodec& codec, std::size_t start,
           std::uint32_t* words) const {
    const SimdTable& simd = simd_table(context);
    CodeBlock block;
    const std::size_t rows = std::min(morsel_rows, keys.rows - start);
    for_each_block(start, rows, [&](std::size_t first, std::size_t count) {
      codec.encode(simd, keys.readers, first, count, block);
      if (block.rejected != nullptr) {
        RowId kept[block_rows + position_slack];
        const std::size_t size = simd.select_mask(block.rejected, count, false, 0, kept);
        for (std::size_t i = 0; i < size; ++i)
          block.code_storage[0][i] = block.codes.words[0][kept[i]];
        block.codes = {{block.code_storage[0]}, size};
      }
      simd.add_to_bitmap({words, range_}, block.codes);
    });
  }

  Buffer<std::uint32_t> words_;
  CodeRange range_;
};

}  // namespace

std::unique_ptr<FillableMap<1>> make_array_map(const Context& context, std::size_t keys,
                                               CodeRange range) {
  return std::make_unique<ArrayMap>(context, keys, range);
}

std::unique_ptr<CodeMap> make_bitmap(const Context& context, const KeyColumns& keys,
                                     const KeyCodec& codec, CodeRange range) {
  return std::make_unique<Bitmap>(context, keys, codec, range);
}

}  // namespace rabbet::cpu
