#include <algorithm>
#include <optional>
#include <utility>

#include "core/location.hpp"
#include "gpu/keys/profile.cuh"
#include "gpu/process.hpp"
#include "gpu/rows.hpp"
#include "gpu/tables/key_index.cuh"
#include "gpu/tables/key_set.hpp"
#include "gpu/tables/key_table.cuh"

namespace rabbet::gpu {
namespace {

class DeviceKeySet final : public KeySet {
 public:
  DeviceKeySet(Table keys, bool nulls_equal)
      : source_(std::move(keys)), nulls_equal_(nulls_equal) {}

  // The probe side is sampled too, and should cross the bus only once.
  KeySample sample(const Context& context, std::size_t size) override {
    if (!is_on_device(source_))
      return host_operators().key_set(source_, nulls_equal_)->sample(context, size);
    // The planner may ask again for a larger sample, which would be the same one.
    size = std::min(size, most_sampled_rows);
    if (sampled_rows_ != size)
      sample_ = sample_keys(context, *columns(context), nulls_equal_, size);
    sampled_rows_ = size;
    return sample_;
  }

  std::optional<std::uint64_t> span(const Context& context) override {
    return codec(context, true).layout().span;
  }

  std::optional<std::size_t> sorted_keys(const Context& context) override {
    const std::optional<Runs>& found = runs(context);
    if (!found) return std::nullopt;
    return count_mask(context, found->starts);
  }

  std::shared_ptr<KeyTable> build(const Context& context, const TableSpec& spec) override {
    auto map = spec.strategy == Strategy::merge
                   ? make_merge_map(context, columns(context), runs(context).value(), spec.content)
                   : key_map(context, spec);
    return make_key_table(context, std::move(map), source_.rows(), spec, !nulls_equal_);
  }

  Grouping group(const Context& context, const TableSpec& spec) override {
    if (spec.strategy == Strategy::merge)
      return {select_mask(context, runs(context).value().starts, true)};
    const Buffer<RowId> first_rows =
        key_map(context, {spec.strategy, TableContent::marks, spec.expected_keys})
            ->take_first_rows();
    if (first_rows.empty()) return {Selection::run(0, source_.rows())};
    return number_groups(context, first_rows, spec.content != TableContent::keys);
  }

  std::shared_ptr<KeyIndex> index(const Context& context, const TableSpec& spec) override {
    auto hashed = make_hash_index(context, key_map(context, spec), source_.rows());
    if (spec.strategy != Strategy::merge) return hashed;
    return make_sorted_index(context, columns(context), std::move(hashed));
  }

 private:
  const std::shared_ptr<const KeyColumns>& columns(const Context& context) {
    if (!columns_) columns_ = std::make_shared<const KeyColumns>(context, source_);
    return columns_;
  }

  const KeyCodec& codec(const Context& context, bool need_span) {
    if (codec_ && (measured_ || !need_span)) return *codec_;
    codec_.emplace(context, *columns(context), nulls_equal_, need_span);
    measured_ = need_span;
    return *codec_;
  }

  const std::optional<Runs>& runs(const Context& context) {
    return runs_ ? *runs_ : runs_.emplace(find_runs(context, *columns(context)));
  }

  std::unique_ptr<KeyMap> key_map(const Context& context, const TableSpec& spec) {
    return make_coded_map(context, columns(context),
                          codec(context, spec.strategy == Strategy::direct), spec);
  }

  Table source_;
  bool nulls_equal_;

  // Each is worked out when first needed.
  std::shared_ptr<const KeyColumns> columns_;
  std::optional<std::size_t> sampled_rows_;
  KeySample sample_;
  std::optional<KeyCodec> codec_;
  bool measured_ = false;
  std::optional<std::optional<Runs>> runs_;
};

}  // namespace

std::unique_ptr<KeySet> make_key_set(const Table& keys, bool nulls_equal) {
  return std::make_unique<DeviceKeySet>(keys, nulls_equal);
}

}  // namespace rabbet::gpu
