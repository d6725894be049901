#include "cpu/tables/key_table.hpp"

#include <algorithm>
#include <utility>

#include "cpu/masks.hpp"
#include "cpu/missing_rows.hpp"
#include "cpu/parallel.hpp"
#include "cpu/prefetch.hpp"
#include "cpu/simd/dispatch.hpp"
#include "cpu/tables/matches.hpp"
#include "kernels/table_size.hpp"

namespace rabbet::cpu {
namespace {

/// The rows that were found, with their ids. Leaves `ids` spoilt.
RowPairs found_rows(const Context& context, const Buffer<RowId>& ids, bool keep_unmatched) {
  const SimdTable& simd = simd_table(context);
  const std::size_t found = simd.count_found(ids.data(), ids.size());
  if (found == ids.size() || keep_unmatched) {
    return {Selection::run(0, ids.size()), Selection::list(ids, found < ids.size())};
  }
  const auto rows = context.allocate<RowId>(found);
  // A list that is kept should not hold on to much more than it uses.
  const auto kept = found > ids.size() / 2 ? ids.slice(0, found) : context.allocate<RowId>(found);
  simd.keep_found(ids.data(), ids.size(), rows.data(), kept.data());
  return {Selection::sorted(rows), Selection::list(kept)};
}

class MappedTable final : public KeyTable {
 public:
  MappedTable(std::unique_ptr<KeyMap> map, std::size_t keys, std::size_t id_count, KeyRows rows)
      : map_(std::move(map)), keys_(keys), id_count_(id_count), rows_(std::move(rows)) {}

  std::size_t bytes() const override {
    const RowGroups& groups = rows_.groups;
    return map_->bytes() +
           (rows_.ids.size() + groups.starts.size() + groups.rows.size()) * sizeof(RowId);
  }

  std::size_t keys() const override { return keys_; }
  void add_bloom_filter(const Context& context) override { map_->add_bloom_filter(context); }

  void contains(const Context& context, const Batch& keys, const Mask& out) const override {
    simd_table(context).found_to_mask(find(context, keys).data(), keys.rows, out.data());
  }

  std::size_t mark_count() const override { return id_count_; }

  std::size_t mark(const Context& context, const Batch& keys, const Mask& marks,
                   bool counted) const override {
    const Buffer<RowId> ids = found_rows(context, find(context, keys), false).build.rows;
    return simd_table(context).mark(ids.data(), ids.size(), counted, marks.data());
  }

  Mask marked_rows(const Context& context, const Mask& marks) const override {
    if (!rows_.ids.empty()) return marks_by_ids(context, marks);
    return rows_.groups.starts.empty() ? marks : marks_by_groups(context, marks);
  }

  std::unique_ptr<Matches> probe(const Context& context, const Batch& keys,
                                 bool keep_unmatched) const override {
    RowPairs found = found_rows(context, find(context, keys), keep_unmatched);
    if (rows_.groups.starts.empty()) return single_matches(std::move(found));
    const Buffer<RowId>& ids = found.build.rows;
    const bool few_in_groups =
        rows_.first_group > 0 ||
        (keep_unmatched && simd_table(context).count_found(ids.data(), ids.size()) <
                               ids.size() / rows_per_rare_repeat);
    return few_in_groups ? splice(context, std::move(found)) : stretch(context, std::move(found));
  }

  HeavyRow heaviest() const override {
    return rows_.groups.starts.empty() ? HeavyRow{0, std::min<std::size_t>(keys_, 1)}
                                       : rows_.groups.heaviest;
  }

 private:
  Buffer<RowId> find(const Context& context, const Batch& keys) const {
    auto ids = context.allocate<RowId>(keys.rows);
    map_->find(context, keys, ids.data());
    return ids;
  }

  Mask marks_by_ids(const Context& context, const Mask& marks) const {
    const Mask rows = context.allocate<std::uint8_t>(rows_.ids.size());
    parallel_ranges(context, rows.size(), morsel_rows, [&](std::size_t first, std::size_t count) {
      std::ranges::transform(rows_.ids.slice(first, count), &rows[first],
                             [from = marks.data()](RowId id) { return from[id]; });
    });
    return rows;
  }

  Mask marks_by_groups(const Context& context, const Mask& marks) const {
    const RowGroups& groups = rows_.groups;
    const std::size_t singles = rows_.first_group;
    const Mask rows =
        context.allocate<std::uint8_t>(singles > 0 ? singles : groups.starts[id_count_]);
    std::copy_n(marks.data(), singles, rows.data());
    fill_mask(context, rows.slice(singles, rows.size() - singles), false);
    parallel_ranges(context, id_count_ - singles, morsel_rows / 16,
                    [&](std::size_t first, std::size_t count) {
                      const RowId* listed = groups.rows.data();
                      std::uint8_t* out = rows.data();
                      for (std::size_t group = first; group < first + count; ++group) {
                        if (marks[singles + group] == 0) continue;
                        const RowId start = groups.starts[group], end = groups.starts[group + 1];
                        if (groups.rows.empty()) {
                          std::fill(out + start, out + end, 1);
                        } else {
                          for (RowId at = start; at < end; ++at) out[listed[at]] = 1;
                        }
                      }
                    });
    return rows;
  }

  std::unique_ptr<Matches> stretch(const Context& context, RowPairs found) const {
    const Buffer<RowId>& buffer = found.build.rows;  // Each id becomes its group's start.
    const auto ends = context.allocate<std::uint64_t>(buffer.size());
    const RowId* starts = rows_.groups.starts.data();
    RowId* ids = buffer.data();
    std::uint64_t* end = ends.data();
    std::uint64_t total = 0;
    const auto group_of = [&](std::size_t i) { return starts + readable(ids[i]); };
    for_each_prefetched(buffer.size(), group_of, [&](std::size_t i) {
      const RowId* group = group_of(i);
      const std::uint64_t present = presence(ids[i]);
      end[i] = total += ((group[1] - group[0] - 1) & present) + 1;
      ids[i] = static_cast<RowId>(group[0] | ~present);
    });
    return stretch_matches({std::move(found.probe), buffer, ends, rows_.groups.rows});
  }

  std::unique_ptr<Matches> splice(const Context& context, RowPairs found) const {
    const Buffer<RowId>& ids = found.build.rows;
    const Mask grouped = context.allocate<std::uint8_t>(ids.size());
    const RowId first = rows_.first_group;
    const auto groups = static_cast<RowId>(id_count_ - first);
    std::ranges::transform(ids, grouped.data(),
                           [=](RowId id) -> std::uint8_t { return id - first < groups ? 1 : 0; });
    const Selection at = select_mask(context, grouped, true);
    const auto splices = context.allocate<Splice>(at.size);
    const auto group_of = [&](std::size_t k) { return &rows_.groups.starts[ids[at[k]] - first]; };
    std::size_t extra = 0;
    for_each_prefetched(at.size, group_of, [&](std::size_t k) {
      const RowId* group = group_of(k);
      splices[k] = {at[k], group[0], extra += group[1] - group[0] - 1};
    });
    return spliced_matches(std::move(found), splices, rows_.groups.rows);
  }

  std::unique_ptr<KeyMap> map_;
  std::size_t keys_, id_count_;
  KeyRows rows_;
};

}  // namespace

std::shared_ptr<KeyTable> make_key_table(std::unique_ptr<KeyMap> map, std::size_t keys,
                                         std::size_t id_count, KeyRows rows) {
  return std::make_shared<MappedTable>(std::move(map), keys, id_count, std::move(rows));
}

}  // namespace rabbet::cpu
