#include <utility>
#include <vector>

#include "gpu/keys/search.cuh"
#include "gpu/tables/key_map.cuh"

namespace rabbet::gpu {
namespace {

constexpr std::size_t merge_tile = 256;

/// A first pass finds where each tile of the probe begins among the keys. A sorted probe's rows
/// then lie between their tile's ends, which leaves each a short search in memory that they share.
void merge_rows(const Context& context, SearchView search, std::size_t keys, bool rejects_nulls,
                const Buffer<RowId>& found) {
  const std::size_t rows = found.size();
  if (rows == 0) return;
  const auto tile_list = make<RowId>(context.working, ceil_div(rows, merge_tile) + 1);
  RowId* tiles = tile_list.data();
  for_each(tile_list.size(), [=] RABBET_DEVICE(std::size_t t) {
    const std::size_t row = t * merge_tile < rows ? t * merge_tile : rows - 1;
    tiles[t] = static_cast<RowId>(search.first_after(row, true, 0, keys));
  });
  RowId* out = found.data();
  for_each(rows, [=] RABBET_DEVICE(std::size_t row) {
    out[row] = no_row;
    if (rejects_nulls && search.has_null(row)) return;
    const RowId a = tiles[row / merge_tile], b = tiles[row / merge_tile + 1];
    std::size_t low = a < b ? a : b, high = a < b ? b : a;
    // The sides may run in different directions, column by column.
    if (low > 0 && search.order(row, low - 1) <= 0) low = 0;
    if (high < keys && search.order(row, high) > 0) high = keys;
    const std::size_t at = search.first_after(row, true, low, high);
    if (at < keys && search.order(row, at) == 0) out[row] = search.sorted[at];
  });
}

Buffer<RowId> first_rows_of_runs(const Context& context, const Selection& starts,
                                 std::size_t rows) {
  auto list = make<RowId>(context.working, rows);
  const RowsView firsts(starts);
  const std::size_t runs = starts.size;
  RowId* out = list.data();
  for_each(rows, [=] RABBET_DEVICE(std::size_t row) {
    out[row] = firsts[first_above(firsts, 0, runs, row) - 1];
  });
  return list;
}

class MergeMap final : public KeyMap {
 public:
  MergeMap(const Context& context, std::shared_ptr<const KeyColumns> keys, const Runs& runs,
           TableContent content)
      : keys_(std::move(keys)), seen_(runs.seen), starts_(select_mask(context, runs.starts, true)) {
    if (content != TableContent::keys && starts_.size < keys_->rows)
      first_rows_ = first_rows_of_runs(context, starts_, keys_->rows);
  }

  std::size_t bytes() const override { return starts_.rows.size() * sizeof(RowId); }
  std::size_t keys() const override { return starts_.size; }
  bool rows_are_grouped() const override { return true; }

  Buffer<RowId> find(const Context& context, const ProbeKeys& keys) const override {
    const Search search(context, keys.batch, *keys_, seen_);
    auto found = make<RowId>(context.working, keys.batch.rows);
    merge_rows(context, search.view(starts_), starts_.size, keys.rejects_nulls, found);
    return found;
  }

 private:
  std::shared_ptr<const KeyColumns> keys_;
  std::vector<std::uint8_t> seen_;
  Selection starts_;  ///< The first row of each key.
};

}  // namespace

std::unique_ptr<KeyMap> make_merge_map(const Context& context,
                                       std::shared_ptr<const KeyColumns> keys, const Runs& runs,
                                       TableContent content) {
  return std::make_unique<MergeMap>(context, std::move(keys), runs, content);
}

}  // namespace rabbet::gpu
