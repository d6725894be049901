#include "cpu/tables/key_set.hpp"

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>

#include "cpu/keys/order.hpp"
#include "cpu/keys/sample.hpp"
#include "cpu/masks.hpp"
#include "cpu/simd/dispatch.hpp"
#include "cpu/tables/interning.hpp"
#include "cpu/tables/key_index.hpp"
#include "cpu/tables/key_table.hpp"
#include "cpu/tables/run_groups.hpp"

namespace rabbet::cpu {
namespace {

class ColumnKeySet final : public KeySet {
 public:
  ColumnKeySet(const Table& keys, bool nulls_equal)
      : keys_(std::make_shared<const KeyColumns>(keys)), nulls_equal_(nulls_equal) {}

  KeySample sample(const Context& context, std::size_t size) override {
    KeySample sample = sample_keys(context, *keys_, nulls_equal_, size);
    long_runs_ = has_long_runs(sample.repeat_share);
    return sample;
  }

  // Every dictionary is interned, so that no subset of these rows has a wider span than they do.
  std::optional<std::uint64_t> span(const Context& context) override {
    interned(context, true);
    return codec(context, true).layout().span;
  }

  std::optional<std::size_t> sorted_keys(const Context& context) override {
    const std::optional<Runs>& found = runs(context);
    if (!found) return std::nullopt;
    return simd_table(context).count_bits(found->starts.data(), found->starts.size());
  }

  std::shared_ptr<KeyTable> build(const Context& context, const TableSpec& spec) override {
    if (spec.strategy == Strategy::merge) {
      return make_merge_table(context, keys_, runs(context).value(), nulls_equal_);
    }
    if (spec.strategy == Strategy::direct && spec.content == TableContent::keys) {
      auto map = build_key_bitmap(context, *interned(context).columns(), codec(context, true));
      return make_key_table(interned(context).adapt(std::move(map)), keys_->rows, 1, {});
    }
    auto [map, numbering] = number(context, spec, spec.content == TableContent::rows);
    KeyRows rows;
    if (spec.content == TableContent::marks) rows.ids = numbering.ids;
    if (!numbering.shared_rows.empty()) {
      rows.first_group = static_cast<RowId>(keys_->rows);
      rows.groups = group_some_rows(context, numbering.shared_rows, numbering.ids,
                                    numbering.count - keys_->rows);
    } else if (spec.content == TableContent::rows && !numbering.ids.empty()) {
      rows.groups = group_rows(context, numbering.ids, numbering.count);
    }
    return make_key_table(interned(context).adapt(std::move(map)), numbering.keys, numbering.count,
                          std::move(rows));
  }

  Grouping group(const Context& context, const TableSpec& spec) override {
    if (spec.strategy == Strategy::merge) {
      return {select_bits(context, runs(context).value().starts, keys_->rows)};
    }
    if (long_runs_ && spec.content != TableContent::rows) {
      const auto group_heads = [&](const Table& table) {
        ColumnKeySet heads(table, nulls_equal_);
        if (spec.strategy == Strategy::direct) heads.span(context);
        return heads.group(
            context, {spec.strategy, spec.content, std::min(spec.expected_keys, table.rows())});
      };
      auto groups = group_runs(context, *keys_, spec.content != TableContent::keys, group_heads);
      if (groups) return std::move(*groups);
    }
    auto [map, numbering] = number(context, spec);
    Grouping groups{select_bits(context, numbering.firsts, keys_->rows),
                    spec.content == TableContent::keys ? Buffer<RowId>() : numbering.ids};
    if (spec.content == TableContent::rows) {
      groups.find = std::bind_front(
          &KeyMap::find, std::shared_ptr<const KeyMap>(interned(context).adapt(std::move(map))));
    }
    return groups;
  }

  std::shared_ptr<KeyIndex> index(const Context& context, const TableSpec& spec) override {
    if (spec.strategy == Strategy::merge) return make_sorted_index(context, keys_, runs(context));
    auto [map, numbering] = number(context, spec);
    return make_hash_index(context, {interned(context).adapt(std::move(map)), numbering});
  }

 private:
  const InternedKeys& interned(const Context& context, bool always = false) {
    return interned_ ? *interned_ : interned_.emplace(context, keys_, nulls_equal_, always);
  }

  const KeyCodec& codec(const Context& context, bool need_span) {
    const bool lacks_span =
        codec_ && codec_->layout().form == KeyLayout::Form::plain && !codec_->layout().span;
    if (codec_ && !(need_span && lacks_span)) return *codec_;
    return codec_.emplace(context, *interned(context).columns(), nulls_equal_, need_span);
  }

  const std::optional<Runs>& runs(const Context& context) {
    return runs_ ? *runs_ : runs_.emplace(find_runs(context, *keys_));
  }

  NumberedKeys number(const Context& context, const TableSpec& spec, bool may_be_sparse = false) {
    return build_key_map(context, interned(context).columns(),
                         codec(context, spec.strategy == Strategy::direct), spec, may_be_sparse);
  }

  std::shared_ptr<const KeyColumns> keys_;
  bool nulls_equal_;
  bool long_runs_ = false;  ///< As far as a sample has shown.

  // Each is worked out when first needed.
  std::optional<InternedKeys> interned_;
  std::optional<KeyCodec> codec_;
  std::optional<std::optional<Runs>> runs_;
};

}  // namespace

std::unique_ptr<KeySet> make_key_set(const Table& keys, bool nulls_equal) {
  return std::make_unique<ColumnKeySet>(keys, nulls_equal);
}

}  // namespace rabbet::cpu
