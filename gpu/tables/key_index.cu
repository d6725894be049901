#include <utility>
#include <vector>

#include "gpu/keys/search.cuh"
#include "gpu/keys/sort.hpp"
#include "gpu/memory.hpp"
#include "gpu/rows.hpp"
#include "gpu/tables/key_index.cuh"
#include "gpu/tables/matches.hpp"

namespace rabbet::gpu {
namespace {

/// Finds where each row of a bound falls among the sorted rows.
struct Locate {
  SearchView search;
  std::size_t size;
  bool after_equals;
  bool nulls_equal;
  RowId for_null;  ///< What a bound with a NULL gives, unless `nulls_equal`.
  RowId* out;

  RABBET_DEVICE void operator()(std::size_t row) const {
    out[row] = !nulls_equal && search.has_null(row)
                   ? for_null
                   : static_cast<RowId>(search.first_after(row, !after_equals, 0, size));
  }
};

/// The ranges that have rows.
Stretches between_positions(const Context& context, const Buffer<RowId>& lows,
                            const Buffer<RowId>& highs) {
  const Mask mask = make<std::uint8_t>(context.working, lows.size());
  const RowId *low = lows.data(), *high = highs.data();
  std::uint8_t* has_rows = mask.data();
  for_each(mask.size(),
           [=] RABBET_DEVICE(std::size_t i) { has_rows[i] = low[i] < high[i] ? 1 : 0; });
  const Selection kept = select_mask(context, mask, true);
  Stretches out{kept,
                pick_rows(context, Selection::list(lows), kept).rows,
                make<std::uint64_t>(context.working, kept.size),
                {}};
  const RowsView asked(kept);
  std::uint64_t* lengths = out.lengths.data();
  for_each(kept.size,
           [=] RABBET_DEVICE(std::size_t k) { lengths[k] = high[asked[k]] - low[asked[k]]; });
  return out;
}

class SortedIndex final : public SortedKeyIndex {
 public:
  SortedIndex(const Context& context, std::shared_ptr<const KeyColumns> keys,
              std::shared_ptr<KeyIndex> hashed)
      : keys_(std::move(keys)),
        hashed_(std::move(hashed)),
        sorted_(top_rows(context, *keys_, std::vector<bool>(keys_->columns.size()), keys_->rows)) {}

  std::shared_ptr<KeyTable> table(IndexUse use) const override { return hashed_->table(use); }

  std::unique_ptr<Matches> between(const Context& context, const KeyBound& low,
                                   const KeyBound& high, bool nulls_equal) const override {
    const std::size_t rows = low.keys.rows;
    // With no columns every key equals the bound, so an open low end is just an inclusive one.
    const bool open = high.keys.columns.empty();
    const Batch nulls{rows, {Array{make_type("n"), rows}}};
    Stretches found = between_positions(
        context,
        locate(context, low.keys, !low.inclusive && !low.keys.columns.empty(), nulls_equal, no_row),
        open ? locate(context, nulls, false, true, 0)
             : locate(context, high.keys, high.inclusive, nulls_equal, 0));
    found.rows = sorted_;
    return stretch_matches(context, std::move(found));
  }

 private:
  Buffer<RowId> locate(const Context& context, const Batch& bound, bool after_equals,
                       bool nulls_equal, RowId for_null) const {
    const Search search(context, bound, *keys_, {});
    auto positions = make<RowId>(context.working, bound.rows);
    for_each(bound.rows, Locate{search.view(Selection::list(sorted_)), sorted_.size(), after_equals,
                                nulls_equal, for_null, positions.data()});
    return positions;
  }

  std::shared_ptr<const KeyColumns> keys_;
  std::shared_ptr<KeyIndex> hashed_;
  Buffer<RowId> sorted_;
};

}  // namespace

std::shared_ptr<KeyIndex> make_sorted_index(const Context& context,
                                            std::shared_ptr<const KeyColumns> keys,
                                            std::shared_ptr<KeyIndex> hashed) {
  return std::make_shared<SortedIndex>(context, std::move(keys), std::move(hashed));
}

}  // namespace rabbet::gpu
