#include "cpu/tables/key_index.hpp"

#include <algorithm>
#include <utility>

#include "cpu/gather/gather.hpp"
#include "cpu/masks.hpp"
#include "cpu/ranking/sorted_rows.hpp"
#include "cpu/simd/dispatch.hpp"
#include "cpu/tables/key_set.hpp"
#include "cpu/tables/key_table.hpp"
#include "cpu/tables/matches.hpp"

namespace rabbet::cpu {
namespace {

/// Sets the id of each row that has a NULL to `no_row`.
void reject_nulls(const Context& context, const Batch& keys, RowId* ids) {
  for (const Array& column : keys.columns) {
    if (!may_have_nulls(column)) continue;
    const Mask nulls = null_mask(context, column);
    simd_table(context).reject(nulls.data(), nulls.size(), ids);
  }
}

/// One join's use of a map that outlives it, and in which NULL is a key like any other.
class SharedMap final : public KeyMap {
 public:
  SharedMap(std::shared_ptr<const KeyMap> map, IndexUse use) : map_(std::move(map)), use_(use) {}

  void find(const Context& context, const Batch& keys, RowId* ids) const override {
    use_.once_per_key ? find_distinct(context, keys, ids) : map_->find(context, keys, ids);
    if (!use_.nulls_equal) reject_nulls(context, keys, ids);
  }

  std::size_t bytes() const override { return map_->bytes(); }

 private:
  void find_distinct(const Context& outer, const Batch& keys, RowId* ids) const {
    Context context = outer.intermediate();
    context.threads = 1;
    Table table{.batches = {keys}};
    for (const Array& column : keys.columns) table.schema.fields.push_back({{}, column.type});
    const auto [firsts, groups, find] =
        make_key_set(table, true)
            ->group(context, {.content = TableContent::marks, .expected_keys = keys.rows / 8});
    if (groups.empty()) return map_->find(context, keys, ids);
    Batch distinct{firsts.size};
    for (const Array& column : keys.columns) {
      distinct.columns.push_back(
          make_gather(context, column, Dictionaries::used)->take(context, firsts));
    }
    const auto found = context.allocate<RowId>(firsts.size);
    map_->find(context, distinct, found.data());
    for (std::size_t i = 0; i < keys.rows; ++i) ids[i] = found[groups[i]];
  }

  std::shared_ptr<const KeyMap> map_;
  IndexUse use_;
};

class MappedIndex : public KeyIndex {
 public:
  MappedIndex(std::shared_ptr<const KeyMap> map, std::size_t keys, RowGroups groups)
      : map_(std::move(map)),
        keys_(keys),
        groups_(groups.starts.empty() ? RowGroups{} : std::move(groups)) {}

  std::shared_ptr<KeyTable> table(IndexUse use) const override {
    return make_key_table(std::make_unique<SharedMap>(map_, use), keys_, keys_,
                          {.groups = groups_});
  }

 private:
  std::shared_ptr<const KeyMap> map_;
  std::size_t keys_;
  RowGroups groups_;
};

class TreeIndex final : public SortedKeyIndex {
 public:
  TreeIndex(const Context& context, std::shared_ptr<const SortedMap> map)
      : points_(map, map->keys(), map->groups()), map_(std::move(map)) {
    map_->locate(context, {1, {Array{make_type("n"), 1}}}, below, &first_null_);
  }

  std::shared_ptr<KeyTable> table(IndexUse use) const override { return points_.table(use); }

  std::unique_ptr<Matches> between(const Context& context, const KeyBound& low,
                                   const KeyBound& high, bool nulls_equal) const override {
    const std::size_t rows = low.keys.rows;
    const auto locate = [&](const KeyBound& bound, Status end, RowId open) {
      auto positions = context.allocate<RowId>(rows);
      std::ranges::fill(positions, open);
      if (!bound.keys.columns.empty()) map_->locate(context, bound.keys, end, positions.data());
      return positions;
    };
    const auto starts = locate(low, low.inclusive ? below : above, 0);
    const auto stops = locate(high, high.inclusive ? above : below, first_null_);
    if (!nulls_equal) {
      for (const KeyBound* bound : {&low, &high}) reject_nulls(context, bound->keys, starts.data());
    }
    const auto asked = context.allocate<RowId>(rows);
    const auto ends = context.allocate<std::uint64_t>(rows);
    std::size_t kept = 0;
    for (std::size_t i = 0, total = 0; i < rows; ++i) {
      if (starts[i] >= stops[i]) continue;
      asked[kept] = static_cast<RowId>(i);
      ends[kept] = total += stops[i] - starts[i];
      starts[kept++] = starts[i];
    }
    return stretch_matches({Selection::sorted(asked.slice(0, kept)), starts.slice(0, kept),
                            ends.slice(0, kept), map_->groups().rows});
  }

 private:
  MappedIndex points_;
  std::shared_ptr<const SortedMap> map_;
  RowId first_null_ = 0;  ///< Where the rows whose first column is NULL begin.
};

std::shared_ptr<const SortedMap> map_runs(const Context& context,
                                          const std::shared_ptr<const KeyColumns>& keys,
                                          const Runs& runs, SortedMap::Search search) {
  return std::make_shared<SortedMap>(context, keys, runs.directions.orders(), Buffer<RowId>(),
                                     select_bits(context, runs.starts, keys->rows), search);
}

}  // namespace

std::shared_ptr<KeyIndex> make_hash_index(const Context& context, NumberedKeys keys) {
  const Numbering& numbering = keys.numbering;
  return std::make_shared<MappedIndex>(
      std::move(keys.map), numbering.count,
      numbering.ids.empty() ? RowGroups{} : group_rows(context, numbering.ids, numbering.count));
}

std::shared_ptr<KeyIndex> make_sorted_index(const Context& context,
                                            std::shared_ptr<const KeyColumns> keys,
                                            const std::optional<Runs>& runs) {
  const std::vector<ColumnOrder> ascending(keys->readers.size());
  if (runs && runs->directions.orders() == ascending) {
    return std::make_shared<TreeIndex>(context,
                                       map_runs(context, keys, *runs, SortedMap::Search::tree));
  }
  auto [rows, starts] = sort_keys(context, *keys);
  return std::make_shared<TreeIndex>(
      context, std::make_shared<SortedMap>(context, std::move(keys), ascending, std::move(rows),
                                           starts, SortedMap::Search::tree));
}

std::shared_ptr<KeyTable> make_merge_table(const Context& context,
                                           std::shared_ptr<const KeyColumns> keys, const Runs& runs,
                                           bool nulls_equal) {
  const auto map = map_runs(context, keys, runs, SortedMap::Search::merge);
  return MappedIndex(map, map->keys(), map->groups()).table({.nulls_equal = nulls_equal});
}

}  // namespace rabbet::cpu
