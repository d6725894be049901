#include <algorithm>
#include <utility>

#include "gpu/primitives.hpp"
#include "gpu/reduce.cuh"
#include "gpu/rows.hpp"
#include "gpu/tables/key_table.cuh"
#include "gpu/tables/matches.hpp"

namespace rabbet::gpu {
namespace {

/// A key's part of `RowGroups::rows`.
struct alignas(8) Extent {
  RowId begin, end;
};

/// The rows of each key, together and ascending.
struct RowGroups {
  Buffer<RowId> rows;
  Buffer<Extent> extents;  ///< At each key's first row.
  HeavyRow heaviest;
};

RowGroups group_rows(const Context& context, const Buffer<RowId>& first_rows, bool grouped) {
  const std::size_t size = first_rows.size();
  const auto sorted = grouped ? first_rows : make<RowId>(context.working, size);
  RowGroups groups{row_numbers(context, size), {}, {}};
  if (!grouped) {
    write_rows(Selection::list(first_rows), 0, sorted);
    sort_by_key(context, sorted, groups.rows);
  }
  groups.extents = make<Extent>(context.working, size);
  const RowId* keys = sorted.data();
  Extent* extents = groups.extents.data();
  for_each(size, [=] RABBET_DEVICE(std::size_t at) {
    const RowId key = keys[at];
    if (key == no_row) return;
    if (at == 0 || keys[at - 1] != key) extents[key].begin = static_cast<RowId>(at);
    if (at + 1 == size || keys[at + 1] != key) extents[key].end = static_cast<RowId>(at + 1);
  });
  const RowId* firsts = first_rows.data();
  const auto heaviest = reduce<Heaviest>(context, size, [=] RABBET_DEVICE(std::size_t row) {
    if (firsts[row] != row) return Heaviest{};
    return Heaviest{firsts[row], extents[row].end - extents[row].begin};
  });
  groups.heaviest = {heaviest.row, heaviest.count};
  return groups;
}

/// Replaces each first row that was found by the start of its group.
Stretches to_stretches(const Context& context, const RowGroups& groups, RowPairs found) {
  Stretches out{std::move(found.probe), found.build.rows,
                make<std::uint64_t>(context.working, found.build.size), groups.rows,
                found.build.may_miss};
  const Extent* extents = groups.extents.data();
  RowId* starts = out.starts.data();
  std::uint64_t* lengths = out.lengths.data();
  for_each(out.starts.size(), [=] RABBET_DEVICE(std::size_t i) {
    const bool missed = starts[i] == no_row;
    const Extent extent = missed ? Extent{no_row, 0} : extents[starts[i]];
    starts[i] = extent.begin;
    lengths[i] = missed ? 1 : extent.end - extent.begin;
  });
  return out;
}

/// Returns how many marks are new. Atomics take no bytes, so this works on the word around each,
/// which the allocation always covers.
std::size_t mark_keys(const Context& context, const Selection& found, const Mask& marks) {
  const RowsView rows(found);
  const std::size_t skipped = reinterpret_cast<std::uintptr_t>(marks.data()) % 4;
  auto* words = reinterpret_cast<std::uint32_t*>(marks.data() - skipped);
  return count_if(context, found.size, [=] RABBET_DEVICE(std::size_t i) {
    const std::size_t at = skipped + rows[i];
    const std::uint32_t bit = 1U << (at % 4 * 8);
    return (peek(words + at / 4) & bit) == 0 && (atomic_or(words + at / 4, bit) & bit) == 0;
  });
}

Mask spread_marks(const Context& context, const Buffer<RowId>& first_rows, const Mask& key_marks) {
  const Mask mask = make<std::uint8_t>(context.working, first_rows.size());
  const RowId* firsts = first_rows.data();
  const std::uint8_t* marks = key_marks.data();
  std::uint8_t* out = mask.data();
  for_each(mask.size(), [=] RABBET_DEVICE(std::size_t row) {
    out[row] = firsts[row] == no_row ? std::uint8_t{0} : marks[firsts[row]];
  });
  return mask;
}

/// What the uses of an index share.
struct Contents {
  std::unique_ptr<KeyMap> map;
  std::size_t rows;
  Buffer<RowId> first_rows;
  RowGroups groups;

  Contents(const Context& context, std::unique_ptr<KeyMap> key_map, std::size_t row_count,
           TableContent content)
      : map(std::move(key_map)), rows(row_count), first_rows(map->take_first_rows()) {
    if (content == TableContent::rows && !first_rows.empty())
      groups = group_rows(context, first_rows, map->rows_are_grouped());
  }
};

/// A key's mark lies at its first row.
class MappedTable final : public KeyTable {
 public:
  MappedTable(std::shared_ptr<const Contents> contents, bool any_order, IndexUse use)
      : in_(std::move(contents)), any_order_(any_order), use_(use) {}

  std::size_t bytes() const override {
    return in_->map->bytes() + (in_->first_rows.size() + in_->groups.rows.size()) * sizeof(RowId) +
           in_->groups.extents.size() * sizeof(Extent);
  }

  std::size_t keys() const override { return in_->map->keys(); }
  void add_bloom_filter(const Context& context) override { in_->map->add_bloom_filter(context); }

  void contains(const Context& context, const Batch& keys, const Mask& out) const override {
    in_->map->contains(context, probing(keys), out);
  }

  std::size_t mark_count() const override { return in_->rows; }

  std::size_t mark(const Context& context, const Batch& keys, const Mask& marks,
                   bool /*counted*/) const override {
    return mark_keys(context, in_->map->hits(context, probing(keys), true).build, marks);
  }

  Mask marked_rows(const Context& context, const Mask& marks) const override {
    return in_->first_rows.empty() ? marks : spread_marks(context, in_->first_rows, marks);
  }

  std::unique_ptr<Matches> probe(const Context& context, const Batch& batch,
                                 bool keep_unmatched) const override {
    const ProbeKeys keys = probing(batch);
    RowPairs found = keep_unmatched ? RowPairs{Selection::run(0, batch.rows),
                                               Selection::list(in_->map->find(context, keys), true)}
                                    : in_->map->hits(context, keys, any_order_);
    if (in_->groups.rows.empty()) return single_matches(std::move(found));
    return stretch_matches(context, to_stretches(context, in_->groups, std::move(found)));
  }

  HeavyRow heaviest() const override {
    return in_->groups.rows.empty() ? HeavyRow{0, std::min<std::size_t>(keys(), 1)}
                                    : in_->groups.heaviest;
  }

 private:
  ProbeKeys probing(const Batch& keys) const {
    return {keys, !use_.nulls_equal, use_.once_per_key};
  }

  std::shared_ptr<const Contents> in_;
  bool any_order_;
  IndexUse use_;
};

class HashIndex final : public KeyIndex {
 public:
  explicit HashIndex(std::shared_ptr<const Contents> contents) : contents_(std::move(contents)) {}

  std::shared_ptr<KeyTable> table(IndexUse use) const override {
    return std::make_shared<MappedTable>(contents_, false, use);
  }

 private:
  std::shared_ptr<const Contents> contents_;
};

}  // namespace

std::shared_ptr<KeyTable> make_key_table(const Context& context, std::unique_ptr<KeyMap> map,
                                         std::size_t rows, const TableSpec& spec,
                                         bool rejects_nulls) {
  return std::make_shared<MappedTable>(
      std::make_shared<Contents>(context, std::move(map), rows, spec.content), spec.any_order,
      IndexUse{.nulls_equal = !rejects_nulls});
}

std::shared_ptr<KeyIndex> make_hash_index(const Context& context, std::unique_ptr<KeyMap> map,
                                          std::size_t rows) {
  return std::make_shared<HashIndex>(
      std::make_shared<Contents>(context, std::move(map), rows, TableContent::rows));
}

}  // namespace rabbet::gpu
