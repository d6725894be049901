// The costs of making and searching tables.

#include "planner/cost.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/table_size.hpp"
#include "planner/estimates.hpp"
#include "planner/rates.hpp"

namespace rabbet::planner {
namespace {

constexpr double nearest_cache_bytes = 32768;
constexpr double line_bytes = 64;

bool mostly_unique(const KeyStatistics& keys) { return keys.distinct >= 0.45 * rows_of(keys); }

/// One number is its own code. Any other key is packed, by ranges that a scan must find first.
bool is_packed(const KeyStatistics& keys) { return keys.columns > 1 || keys.text_columns > 0; }

double per_row(const KeyStatistics& keys, double number, double text) {
  return (keys.columns - keys.text_columns) * number + keys.text_columns * text;
}

/// What a pass over keys takes beyond its own work, once they are too many to lie in cache.
double fetch(const KeyStatistics& keys) {
  return keys.columns * rate::fetch_key * rows_of(keys) / (rows_of(keys) + rate::cached_keys);
}

double scan(const KeyStatistics& keys) {
  return per_row(keys, rate::scan_number, rate::scan_text) + fetch(keys);
}

double encode(const KeyStatistics& keys) {
  return is_packed(keys) ? per_row(keys, rate::pack_number, rate::pack_text) : 0;
}

double check_order(const KeyStatistics& keys) {
  return per_row(keys, rate::order_number, rate::order_text) + fetch(keys);
}

double encode_in_order(const KeyStatistics& keys) {
  return is_packed(keys) ? encode(keys) + keys.columns * rate::order_code : 0;
}

/// The share of rows whose look-up no recent one has brought into cache.
double cold_share(const KeyStatistics& probe) {
  return (1 - probe.repeat_share) * (1 - probe.common_share);
}

}  // namespace

std::size_t expected_keys(const KeyStatistics& keys) {
  return mostly_unique(keys) ? keys.rows : static_cast<std::size_t>(keys.distinct * 1.05) + 1;
}

double repeat_chance(const KeyStatistics& keys) {
  if (keys.counted) return keys.distinct < rows_of(keys) ? 1 : 0;
  return keys.distinct < 0.9999 * rows_of(keys) ? 1 : rate::unseen_repeats;
}

// Where repeats are rare, only their keys' rows are grouped. An estimate near that limit may lie on
// either side of it.
double grouping_chance(const KeyStatistics& keys) {
  const double of_limit = (1 - keys.distinct / std::max(rows_of(keys), 1.0)) * rows_per_rare_repeat;
  return std::clamp(of_limit * rate::near_rare_limit, rate::unseen_grouping, 1.0);
}

double CostModel::table_bytes(Strategy strategy, const KeyStatistics& build, bool members_only) {
  if (strategy != Strategy::direct) {
    return static_cast<double>(hash_table_bytes(expected_keys(build), build.code_words));
  }
  return (static_cast<double>(build.span.value_or(0)) + 1) * (members_only ? 0.125 : 4);
}

double CostModel::access(double bytes) const {
  const auto beyond = [&](double cache) {
    return bytes * bytes / (bytes * bytes + cache * cache + 1);
  };
  return rate::near_access * beyond(nearest_cache_bytes) +
         rate::shared_access * beyond(static_cast<double>(machine_.near_cache_bytes)) +
         rate::memory_access *
             beyond(static_cast<double>(machine_.shared_cache_bytes) * rate::shared_cache_share);
}

Cost CostModel::step(double nanoseconds, double rows, double bytes) const {
  const double threads =
      std::clamp(rows / rate::rows_per_thread, 1.0, static_cast<double>(machine_.threads));
  return {rate::phase + nanoseconds / threads, bytes};
}

double CostModel::find(Strategy strategy, const KeyStatistics& build, const KeyStatistics& probe,
                       double bytes, bool members_only) const {
  const double reach = cold_share(probe) * access(std::min(bytes, probe.distinct * line_bytes));
  if (strategy == Strategy::direct) {
    return (members_only ? rate::bitmap_find : rate::array_find) +
           (probe.clustered ? 0 : rate::direct_access * reach);
  }
  return rate::hash_find + (build.code_words - 1) * rate::wide_find + reach +
         (build.hashed ? rate::confirm : 0);
}

Cost CostModel::build(Strategy strategy, const KeyStatistics& keys, bool members_only,
                      bool grouped) const {
  const double rows = rows_of(keys);
  const double bytes = table_bytes(strategy, keys, members_only);
  const bool direct = strategy == Strategy::direct;
  const Cost fixed =
      step(bytes * (direct ? rate::clear_entry_byte : rate::clear_byte), bytes / 16, bytes) +
      step(rows * (encode(keys) + (direct || is_packed(keys) ? scan(keys) : 0)), rows / 4);
  if (direct && members_only) {
    const double cold = keys.clustered ? 0 : cold_share(keys);
    const double crowded =
        rate::crowded_bitmap / (rate::crowded_bitmap + std::min(bytes, 4 * keys.distinct));
    const double reach = cold * rate::bitmap_access * access(bytes) +
                         std::max(1 - cold, crowded) * rate::bitmap_wait;
    // Threads fill copies of their own, and only while those are smaller than the keys.
    return fixed +
           step(rows * (rate::bitmap_insert + reach), bytes > 4 * rows ? 0 : rows / 4, bytes);
  }
  // A key is inserted for each of its rows in the round that first meets it, and found after that.
  const double run_length = 1 / std::max(1 - keys.repeat_share, 1e-3);
  const double inserted = mostly_unique(keys)
                              ? rows
                              : std::min(rows, keys.distinct * rate::inserts_per_key * run_length);
  const double insert = (!direct          ? rate::hash_insert
                         : keys.clustered ? rate::array_insert_in_order
                                          : rate::array_insert) +
                        (keys.code_words - 1) * rate::wide_insert +
                        rate::insert_access * access(bytes);
  const double repeats = std::max(inserted - keys.distinct, 0.0);
  const Cost cost =
      fixed +
      step(inserted * insert + repeats * (keys.clustered ? rate::insert_run : rate::insert_repeat),
           inserted, inserted * (8 * keys.code_words + 4)) +
      step((rows - inserted) * (find(strategy, keys, keys, bytes, false) + rate::find_repeat),
           rows);
  if (members_only) return cost;
  const double reach = direct && keys.clustered ? 0 : rate::renumber_access * access(bytes);
  return cost +
         step(inserted * (rate::renumber + reach), inserted, rows * 4) *
             (grouped ? grouping_chance(keys) : repeat_chance(keys)) +
         (grouped ? group_rows(keys) : Cost{});
}

Cost CostModel::group_rows(const KeyStatistics& keys) const {
  const double rows = rows_of(keys);
  const double each = rate::group_row * (keys.clustered ? rate::group_in_order : 1);
  return step(rows * each + keys.distinct * rate::group_key, rows / 4, rows * 12) *
         grouping_chance(keys);
}

double CostModel::bloom_gain(double table_bytes, double keys, double probe_rows,
                             double hit_rate) const {
  const double look_up = rate::hash_find + access(table_bytes);
  const double filtered =
      rate::bloom_test + access(table_bytes / 16) + hit_rate * (look_up + rate::bloom_pass);
  return probe_rows * (look_up - filtered) - keys * rate::bloom_add;
}

Cost CostModel::probe(Strategy strategy, const KeyStatistics& build, const KeyStatistics& probe,
                      bool members_only, double hit_rate) const {
  const double rows = rows_of(probe);
  const double bytes = table_bytes(strategy, build, members_only);
  const double touched = std::min(bytes, probe.distinct * line_bytes);
  const double gain =
      strategy == Strategy::hash
          ? std::max(bloom_gain(touched, build.distinct, rows * cold_share(probe), hit_rate), 0.0)
          : 0;
  return step(rows * (encode(build) + find(strategy, build, probe, bytes, members_only)) - gain,
              rows, gain > 0 ? bytes / 16 : 0);
}

Cost CostModel::partition(const KeyStatistics& build, const KeyStatistics& probe) const {
  const double rows = rows_of(build) + rows_of(probe);
  const double each =
      rate::deal_out + 2 * encode(build) + find(Strategy::hash, build, probe, 0, false);
  return step(rows * each + rows_of(build) * rate::hash_insert, rows,
              rows * 8 * (build.code_words + 1));
}

Cost CostModel::wasted_check(const JoinShape& shape, const Candidate& candidate) const {
  if (!shape.checked) return {};
  const auto pass = [&](Side side, double (*each)(const KeyStatistics&)) {
    const KeyStatistics& keys = shape.sides[side];
    return step(rows_of(keys) * each(keys), rows_of(keys) / 4);
  };
  const auto [strategy, side] = *shape.checked;
  if (strategy == Strategy::merge) {
    return candidate.strategy == strategy
               ? Cost{}
               : pass(Side::left, check_order) + pass(Side::right, check_order);
  }
  const bool needed =
      candidate.build == side && (candidate.strategy == strategy || is_packed(shape.sides[side]));
  return needed ? Cost{} : pass(side, scan);
}

Cost CostModel::merge(const KeyStatistics& build, const KeyStatistics& probe) const {
  const double rows = rows_of(probe);
  const double copied = is_packed(build) || build.repeat_share > 0 ? build.distinct : 0;
  const double stride = build.distinct / std::max(rows, 1.0);
  const double each =
      encode_in_order(build) +
      (stride > 3 ? rate::merge_halving * std::log2(stride * 1024)
                  : rate::merge_find + (1 - probe.repeat_share) * rate::merge_step) +
      (build.span ? 0 : rate::merge_confirm);
  return step(rows_of(build) * (check_order(build) * rate::order_in_place +
                                (is_packed(build) ? scan(build) : 0)),
              rows_of(build) / 4, rows_of(build) / 8) +
         step(copied * (rate::merge_key + encode_in_order(build)), copied / 4, copied * 12) +
         step(rows * check_order(probe), rows / 4, rows / 8) + step(rows * each, rows);
}

// The top of a tree stays in cache. Its last levels, and then the key's rows, do not.
Cost CostModel::search(Strategy strategy, const SideStatistics& indexed,
                       const KeyStatistics& probe) const {
  const IndexStatistics& index = *indexed.index;
  const double rows = rows_of(probe);
  const double touched = std::min(index.bytes, probe.distinct * 4 * line_bytes);
  const double each =
      index.strategy != Strategy::merge
          ? encode(indexed) + find(index.strategy, indexed, probe, index.bytes, false)
          : encode_in_order(indexed) + (indexed.span ? 0 : rate::merge_confirm) +
                rate::tree_level * std::log2(index.keys + 2) / 3 +
                (probe.clustered ? 0 : 2 * access(touched));
  if (strategy == Strategy::index) return step(rows * each, rows);
  constexpr double batch_rows = 65536;
  KeyStatistics batch = probe;
  batch.rows = std::min<std::uint64_t>(probe.rows, batch_rows);
  batch.distinct = std::min(probe.distinct, rows_of(batch) * (1 - probe.repeat_share));
  Machine alone = machine_;
  alone.threads = 1;
  const Cost once = CostModel(alone).build(Strategy::hash, batch, false);
  return step((once.nanoseconds + batch.distinct * each) * std::ceil(rows / batch_rows), rows,
              once.bytes);
}

Cost CostModel::distinct(Strategy strategy, const KeyStatistics& keys, bool with_ids) const {
  const double rows = rows_of(keys);
  const Cost first_rows =
      step(keys.distinct * rate::copy_value, rows / 32, keys.distinct * 4 + rows / 8);
  if (strategy == Strategy::merge) return first_rows + step(rows * check_order(keys), rows / 4);
  if (has_long_runs(keys.repeat_share)) {
    KeyStatistics heads = keys;
    heads.rows =
        static_cast<std::uint64_t>(std::max(rows * (1 - keys.repeat_share), keys.distinct));
    heads.repeat_share = 0;
    return step(rows * check_order(keys), rows / 4) +
           step(rows_of(heads) * rate::run_head + (with_ids ? rows * rate::copy_value : 0),
                rows / 4) +
           distinct(strategy, heads, with_ids);
  }
  return first_rows + build(strategy, keys, !with_ids && strategy == Strategy::hash);
}

}  // namespace rabbet::planner
