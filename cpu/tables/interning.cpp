#include "cpu/tables/interning.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "core/codes.hpp"
#include "cpu/keys/dictionaries.hpp"
#include "cpu/parallel.hpp"
#include "cpu/simd/dispatch.hpp"

namespace rabbet::cpu {
namespace {

Array one_null() {
  static const TypePtr type = make_type("n");
  return {.type = type, .length = 1};
}

/// Answers a batch of one dictionary column from the ids of its dictionary.
class TranslatingMap final : public KeyMap {
 public:
  explicit TranslatingMap(std::unique_ptr<KeyMap> inner) : inner_(std::move(inner)) {}

  void find(const Context& context, const Batch& keys, RowId* ids) const override {
    const bool coded =
        keys.columns.size() == 1 && keys.columns[0].type->layout == Layout::dictionary;
    const auto known = coded ? translation(context, keys.columns[0]) : Buffer<RowId>();
    if (known.empty()) return inner_->find(context, keys, ids);
    for_each_block(0, keys.rows, [&](std::size_t first, std::size_t count) {
      std::uint64_t codes[block_rows];
      read_codes(keys.columns[0], first, known.size() - 1, {codes, count});
      for (std::size_t i = 0; i < count; ++i) ids[first + i] = known[codes[i]];
    });
  }

  std::size_t bytes() const override { return inner_->bytes(); }
  void add_bloom_filter(const Context& context) override { inner_->add_bloom_filter(context); }

 private:
  /// The last large dictionary seen. It holds for one call only, since memory may change after it.
  struct Recent {
    BudgetPtr call;
    Array values;
    std::size_t rows = 0;  ///< Seen with it so far.
    Buffer<RowId> ids;
  };

  /// The id of each value, then that of NULL.
  Buffer<RowId> translate(const Context& context, const Array& values) const {
    auto ids = context.allocate<RowId>(values.length + 1);
    inner_->find(context, {values.length, {values}}, ids.data());
    inner_->find(context, {1, {one_null()}}, &ids[values.length]);
    return ids;
  }

  /// Empty until the rows seen with a dictionary have paid for translating it.
  Buffer<RowId> translation(const Context& context, const Array& keys) const {
    const Array& values = keys.children[0];
    if (values.length * 16 <= keys.length) return translate(context, values);
    const auto is_recent = [&] {
      return recent_.call == context.working && same_array(recent_.values, values);
    };
    Recent outdated;  // Freed after the lock, as that may call into the array's producer.
    std::unique_lock lock(mutex_);
    if (!is_recent()) outdated = std::exchange(recent_, {context.working, values});
    const std::size_t before = std::exchange(recent_.rows, recent_.rows + keys.length);
    const std::size_t enough = values.length / 4;
    const bool tips_balance = before <= enough && recent_.rows > enough;
    // While another thread translates, doing so too may still beat looking up each row.
    if (!recent_.ids.empty() || (!tips_balance && keys.length < values.length)) return recent_.ids;
    lock.unlock();
    auto ids = translate(context, values);
    lock.lock();
    if (is_recent()) recent_.ids = ids;
    return ids;
  }

  std::unique_ptr<KeyMap> inner_;
  mutable std::mutex mutex_;
  mutable Recent recent_;
};

/// Each row's id, or NULL if it has none.
Array intern(const Context& context, const KeyMap& values, const Array& keys) {
  const SimdTable& simd = simd_table(context);
  const auto ids = context.allocate<RowId>(keys.length);
  values.find(context, {keys.length, {keys}}, ids.data());
  Array interned = Array::of(ids);
  if (simd.count_found(ids.data(), ids.size()) == ids.size()) return interned;
  const auto found = context.allocate<std::uint8_t>(ids.size());
  const auto validity = context.allocate<std::uint64_t>(ceil_div(ids.size(), 64));
  simd.found_to_mask(ids.data(), ids.size(), found.data());
  simd.mask_to_bits(found.data(), found.size(), true, validity.data());
  interned.buffers[0] = validity.data();
  interned.owner = own_all({ids.owner(), validity.owner()});
  return interned;
}

class InterningMap final : public KeyMap {
 public:
  InterningMap(std::vector<std::shared_ptr<const KeyMap>> value_maps, std::unique_ptr<KeyMap> inner)
      : value_maps_(std::move(value_maps)), inner_(std::move(inner)) {}

  void find(const Context& context, const Batch& keys, RowId* ids) const override {
    Batch interned = keys;
    for (std::size_t c = 0; c < value_maps_.size(); ++c) {
      if (value_maps_[c]) interned.columns[c] = intern(context, *value_maps_[c], keys.columns[c]);
    }
    inner_->find(context, interned, ids);
  }

  std::size_t bytes() const override {
    std::size_t total = inner_->bytes();
    for (const auto& map : value_maps_) total += map ? map->bytes() : 0;
    return total;
  }

  void add_bloom_filter(const Context& context) override { inner_->add_bloom_filter(context); }

 private:
  std::vector<std::shared_ptr<const KeyMap>> value_maps_;
  std::unique_ptr<KeyMap> inner_;
};

/// Under `nulls_equal`, NULL is one more value, so that a NULL id means only "matches nothing".
std::shared_ptr<const KeyMap> map_values(const Context& context, const Column& column,
                                         bool nulls_equal) {
  Column values = dictionaries_of(column).values;
  if (nulls_equal) values.chunks.push_back(one_null());
  const auto keys = std::make_shared<const KeyColumns>(values.rows(), std::vector{values});
  KeyCodec codec(context, *keys, nulls_equal, false);
  const TableSpec spec{.content = TableContent::marks, .expected_keys = keys->rows};
  return std::make_shared<TranslatingMap>(build_key_map(context, keys, std::move(codec), spec).map);
}

Column intern(const Context& context, const KeyMap& values, const Column& column) {
  std::vector<Array> pieces;
  for (const Array& chunk : column.chunks) {
    for (std::size_t first = 0; first < chunk.length; first += morsel_rows) {
      pieces.push_back(chunk.slice(first, std::min(morsel_rows, chunk.length - first)));
    }
  }
  parallel_for(context, pieces.size(),
               [&](std::size_t i) { pieces[i] = intern(context, values, pieces[i]); });
  return {type_of<RowId>(), std::move(pieces)};
}

}  // namespace

InternedKeys::InternedKeys(const Context& context, std::shared_ptr<const KeyColumns> keys,
                           bool nulls_equal, bool always)
    : columns_(std::move(keys)) {
  const auto wanted = always ? is_dictionary : worth_interning;
  if (std::ranges::none_of(columns_->columns, wanted)) return;
  std::vector<Column> columns = columns_->columns;
  for (Column& column : columns) {
    value_maps_.push_back(wanted(column) ? map_values(context, column, nulls_equal) : nullptr);
    if (value_maps_.back()) column = intern(context, *value_maps_.back(), column);
  }
  columns_ = std::make_shared<const KeyColumns>(columns_->rows, std::move(columns));
}

std::unique_ptr<KeyMap> InternedKeys::adapt(std::unique_ptr<KeyMap> map) const {
  if (value_maps_.empty()) return std::make_unique<TranslatingMap>(std::move(map));
  return std::make_unique<InterningMap>(value_maps_, std::move(map));
}

Column dictionary_ranks(const Context& context, const Column& column, const Column& order) {
  return intern(context, *map_values(context, order, false), column);
}

}  // namespace rabbet::cpu
