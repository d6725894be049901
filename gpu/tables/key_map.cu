#include <utility>

#include "core/seed.hpp"
#include "gpu/memory.hpp"
#include "gpu/rows.hpp"
#include "gpu/tables/key_map.cuh"

namespace rabbet::gpu {
namespace {

std::unique_ptr<CodeMap> build_map(const Context& context, const CodesView& codes,
                                   const KeyLayout& layout, const TableSpec& spec) {
  if (spec.strategy != Strategy::direct)
    return build_hash_map(context, codes, spec.strategy == Strategy::partitioned);
  const CodeRange range{layout.min, layout.span.value() + 1};
  return (spec.content == TableContent::keys ? build_bitmap : build_array_map)(context, codes,
                                                                               range);
}

}  // namespace

KeyMap::KeyMap(const Context& context, std::shared_ptr<const KeyColumns> keys, KeyCodec codec,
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

Buffer<RowId> KeyMap::find(const Context& context, const ProbeKeys& keys) const {
  const KeyColumns columns(context, keys.batch);
  auto found = make<RowId>(context.working, keys.batch.rows);
  map_->find(codec_.encode(context, columns, keys.rejects_nulls).view, found);
  if (originals_) confirm_partners(context, columns, *originals_, found);
  return found;
}

void KeyMap::contains(const Context& context, const ProbeKeys& keys, const Mask& out) const {
  if (originals_) return flag_present(find(context, keys), out);
  map_->contains(codec_.encode(context, KeyColumns(context, keys.batch), keys.rejects_nulls).view,
                 out);
}

RowPairs KeyMap::hits(const Context& context, const ProbeKeys& keys, bool any_order) const {
  if (any_order && !originals_) {
    return map_->hits(
        context, codec_.encode(context, KeyColumns(context, keys.batch), keys.rejects_nulls).view);
  }
  const Buffer<RowId> found = find(context, keys);
  const Mask present = make<std::uint8_t>(context.working, keys.batch.rows);
  flag_present(found, present);
  const Selection rows = select_mask(context, present, true);
  return {rows, pick_rows(context, Selection::list(found), rows)};
}

}  // namespace rabbet::gpu
