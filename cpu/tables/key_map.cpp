#include "cpu/tables/key_map.hpp"

#include <algorithm>
#include <utility>

#include "core/seed.hpp"
#include "cpu/keys/compare.hpp"
#include "cpu/masks.hpp"
#include "cpu/parallel.hpp"
#include "cpu/simd/dispatch.hpp"
#include "kernels/hash.hpp"
#include "kernels/table_size.hpp"

namespace rabbet::cpu {
namespace {

/// The keys behind hashed codes.
struct Originals {
  std::shared_ptr<const KeyColumns> keys;
  Selection first_rows;  ///< Of each id.

  /// Turns into `no_row` the id of each row whose key only shares a code with that id's key.
  bool confirm(const SimdTable& simd, std::span<const ColumnReader> readers, std::size_t first,
               std::span<RowId> ids) const {
    RowId rows[block_rows];
    for (std::size_t i = 0; i < ids.size(); ++i) {
      rows[i] = ids[i] == no_row ? no_row : first_rows[ids[i]];
    }
    std::uint8_t differ[block_rows] = {};
    Values candidates, originals;
    for (std::size_t c = 0; c < readers.size(); ++c) {
      keys->readers[c].read({rows, ids.size()}, originals);
      readers[c].read(first, ids.size(), candidates);
      mark_unequal(readers[c].domain(), candidates, originals, differ);
    }
    const std::size_t before = simd.count_found(ids.data(), ids.size());
    simd.reject(differ, ids.size(), ids.data());
    return simd.count_found(ids.data(), ids.size()) == before;
  }

  /// Whether the rows of each id do have one key.
  bool confirm_all(const Context& context, const Buffer<RowId>& ids) const {
    const SimdTable& simd = simd_table(context);
    std::atomic<bool> confirmed = true;
    parallel_ranges(context, ids.size(), morsel_rows, [&](std::size_t start, std::size_t rows) {
      for_each_block(start, rows, [&](std::size_t first, std::size_t count) {
        RowId copy[block_rows];
        std::copy_n(&ids[first], count, copy);
        if (!confirm(simd, keys->readers, first, {copy, count})) confirmed = false;
      });
    });
    return confirmed;
  }
};

class CodedMap final : public KeyMap {
 public:
  CodedMap(KeyCodec codec, std::unique_ptr<CodeMap> codes, Originals originals = {})
      : codec_(std::move(codec)), codes_(std::move(codes)), originals_(std::move(originals)) {}

  void find(const Context& context, const Batch& keys, RowId* ids) const override {
    const SimdTable& simd = simd_table(context);
    const auto readers = codec_.readers(keys);
    CodeSpan span(context, codec_, readers);
    for (std::size_t start = 0; start < keys.rows; start += span_rows) {
      const std::size_t rows = std::min(span_rows, keys.rows - start);
      span.encode(start, rows);
      codes_->find_unless_rejected(simd, span, ids + start);
      for_each_block(start, codec_.hashed() ? rows : 0, [&](std::size_t first, std::size_t count) {
        originals_.confirm(simd, readers, first, {ids + first, count});
      });
    }
  }

  std::size_t bytes() const override {
    return codes_->bytes() + originals_.first_rows.rows.size() * sizeof(RowId);
  }

  void add_bloom_filter(const Context& context) override { codes_->add_bloom_filter(context); }

 private:
  KeyCodec codec_;
  std::unique_ptr<CodeMap> codes_;
  Originals originals_;
};

CodeRange code_range(const KeyCodec& codec) {
  return {codec.layout().min, codec.layout().span.value() + 1};
}

template <int Words>
std::optional<NumberedKeys> try_build(const Context& context,
                                      const std::shared_ptr<const KeyColumns>& keys,
                                      KeyCodec& codec, std::unique_ptr<FillableMap<Words>> map,
                                      bool with_ids, std::size_t few_repeats) {
  auto numbering =
      number_keys(context, *keys, codec, *map, with_ids || codec.hashed(), few_repeats);
  if (!numbering) return std::nullopt;
  Originals originals;
  if (codec.hashed()) {
    originals = {keys, select_bits(context, numbering->firsts, keys->rows)};
    if (!originals.confirm_all(context, numbering->ids)) return std::nullopt;
  }
  return NumberedKeys{
      std::make_unique<CodedMap>(std::move(codec), std::move(map), std::move(originals)),
      std::move(*numbering)};
}

}  // namespace

NumberedKeys build_key_map(const Context& context, std::shared_ptr<const KeyColumns> keys,
                           KeyCodec codec, const TableSpec& spec, bool may_be_sparse) {
  // Hashed codes are confirmed through every row's id.
  const std::size_t few_repeats =
      may_be_sparse && !codec.hashed()
          ? std::min<std::size_t>(keys->rows / rows_per_rare_repeat, max_rows - keys->rows)
          : 0;
  const bool with_ids = spec.content != TableContent::keys;
  const std::size_t expected = std::max<std::size_t>(spec.expected_keys, 1);
  for (;;) {
    const std::uint64_t seed = fresh_seed();
    codec.reseed(mix(seed));
    const auto attempt = [&](auto map) {
      return try_build(context, keys, codec, std::move(map), with_ids, few_repeats);
    };
    auto built = spec.strategy == Strategy::direct
                     ? attempt(make_array_map(context, expected, code_range(codec)))
                 : codec.layout().words == 1 ? attempt(make_hash_map<1>(context, expected, seed))
                                             : attempt(make_hash_map<2>(context, expected, seed));
    if (built) return std::move(*built);
  }
}

std::unique_ptr<KeyMap> build_key_bitmap(const Context& context, const KeyColumns& keys,
                                         KeyCodec codec) {
  auto bitmap = make_bitmap(context, keys, codec, code_range(codec));
  return std::make_unique<CodedMap>(std::move(codec), std::move(bitmap));
}

}  // namespace rabbet::cpu
