#include <utility>

#include "core/seed.hpp"
#include "gpu/memory.hpp"
#include "gpu/rows.hpp"
#include "gpu/tables/code_map.cuh"
#include "gpu/tables/key_map.cuh"

namespace rabbet::gpu {
namespace {

std::unique_ptr<CodeMap> build_map(const Context& context, const CodesView& codes,
                                   const KeyLayout& layout, const TableSpec& spec) {
  if (spec.strategy != Strategy::direct) return build_hash_map(context, codes, spec);
  const CodeRange range{layout.min, layout.span.value() + 1};
  return (spec.content == TableContent::keys ? build_bitmap : build_array_map)(context, codes,
                                                                               range);
}

/// As `map.find`, which it asks only of the first row of each code.
void find_once_per_code(const Context& context, const CodeMap& map, CodesView codes,
                        const Buffer<RowId>& found) {
  build_hash_map(context, codes, {.expected_keys = codes.size / 16 + 1})->find(codes, found);
  const Grouping groups = number_groups(context, found, true);
  const auto code_list = make<std::uint64_t>(context.working, groups.first_rows.size);
  const auto partner_list = make<RowId>(context.working, code_list.size());
  const RowsView firsts(groups.first_rows);
  std::uint64_t* distinct = code_list.data();
  for_each(code_list.size(),
           [=] RABBET_DEVICE(std::size_t group) { distinct[group] = codes.code(firsts[group]); });
  map.find({code_list.size(), distinct}, partner_list);
  const RowId* partners = partner_list.data();
  RowId* out = found.data();
  for_each(codes.size, [=] RABBET_DEVICE(std::size_t row) {
    if (out[row] != no_row) out[row] = partners[out[row]];
  });
}

class CodedMap final : public KeyMap {
 public:
  CodedMap(const Context& context, std::shared_ptr<const KeyColumns> keys, KeyCodec codec,
           const TableSpec& spec)
      : codec_(std::move(codec)) {
    // Two keys with one hashed code look like a repeat, and the next seed will part them.
    do {
      context.check_stop();
      map_.reset();
      first_rows_ = {};
      codec_.reseed(fresh_seed());
      const Codes codes = codec_.encode(context, *keys);
      map_ = build_map(context, codes.view, codec_.layout(), spec);
      if (!map_->has_repeats || (spec.content == TableContent::keys && !codec_.hashed())) break;
      first_rows_ = make<RowId>(context.working, keys->rows);
      map_->find(codes.view, first_rows_);
    } while (codec_.hashed() && confirm_partners(context, *keys, *keys, first_rows_) > 0);
    if (spec.content == TableContent::keys) first_rows_ = {};
    if (codec_.hashed()) originals_ = std::move(keys);
  }

  std::size_t bytes() const override { return map_->bytes(); }
  std::size_t keys() const override { return map_->keys; }
  void add_bloom_filter(const Context& context) override { map_->add_bloom_filter(context); }

  Buffer<RowId> find(const Context& context, const ProbeKeys& keys) const override {
    const KeyColumns columns(context, keys.batch);
    const Codes codes = codec_.encode(context, columns, keys.rejects_nulls);
    auto found = make<RowId>(context.working, keys.batch.rows);
    keys.once_per_key ? find_once_per_code(context, *map_, codes.view, found)
                      : map_->find(codes.view, found);
    if (originals_) confirm_partners(context, columns, *originals_, found);
    return found;
  }

  void contains(const Context& context, const ProbeKeys& keys, const Mask& out) const override {
    if (!takes_one_pass(keys)) return KeyMap::contains(context, keys, out);
    map_->contains(encode(context, keys).view, out);
  }

  RowPairs hits(const Context& context, const ProbeKeys& keys, bool any_order) const override {
    if (!any_order || !takes_one_pass(keys)) return KeyMap::hits(context, keys, any_order);
    return map_->hits(context, encode(context, keys).view);
  }

 private:
  bool takes_one_pass(const ProbeKeys& keys) const { return !originals_ && !keys.once_per_key; }

  Codes encode(const Context& context, const ProbeKeys& keys) const {
    return codec_.encode(context, KeyColumns(context, keys.batch), keys.rejects_nulls);
  }

  KeyCodec codec_;
  std::unique_ptr<CodeMap> map_;
  std::shared_ptr<const KeyColumns> originals_;  ///< Kept to confirm hashed codes.
};

}  // namespace

void KeyMap::contains(const Context& context, const ProbeKeys& keys, const Mask& out) const {
  flag_present(find(context, keys), out);
}

RowPairs KeyMap::hits(const Context& context, const ProbeKeys& keys, bool /*any_order*/) const {
  const Buffer<RowId> found = find(context, keys);
  const Mask present = make<std::uint8_t>(context.working, keys.batch.rows);
  flag_present(found, present);
  const Selection rows = select_mask(context, present, true);
  return {rows, pick_rows(context, Selection::list(found), rows)};
}

std::unique_ptr<KeyMap> make_coded_map(const Context& context,
                                       std::shared_ptr<const KeyColumns> keys, KeyCodec codec,
                                       const TableSpec& spec) {
  return std::make_unique<CodedMap>(context, std::move(keys), std::move(codec), spec);
}

}  // namespace rabbet::gpu
