#include "planner/cost.hpp"

#include <algorithm>

#include "kernels/table_size.hpp"

namespace rabbet::planner {
namespace {

// Nanoseconds a row on one thread, with everything in the near cache.
constexpr double hash_find = 1.2;
constexpr double direct_find = 0.6;
constexpr double hash_insert = 5.5;
constexpr double direct_insert = 3.5;
constexpr double bitmap_insert = 0.8;
constexpr double renumber = 3;
constexpr double range_scan = 0.35;
constexpr double order_scan = 1;
constexpr double wide_code = 1.5;
constexpr double confirm = 12;
constexpr double bloom_test = 1;
constexpr double bloom_add = 3;
constexpr double counting_sort = 4;
constexpr double deal_out = 20;
constexpr double copy_value = 0.35;

// Nanoseconds for a byte streamed, and for one of many random accesses in flight.
constexpr double stream_byte = 0.045;
constexpr double shared_cache_access = 0.4;
constexpr double memory_access = 3.5;

/// Below this, threads cost as much as they gain.
constexpr double rows_per_thread = 16384;

double rows_of(const KeyStatistics& keys) { return static_cast<double>(keys.rows); }

bool mostly_unique(const KeyStatistics& keys) { return keys.distinct >= 0.6 * rows_of(keys); }

}  // namespace

std::size_t expected_keys(const KeyStatistics& keys) {
  return mostly_unique(keys) ? keys.rows : static_cast<std::size_t>(keys.distinct * 1.05) + 1;
}

double hit_rate(const KeyStatistics& build, const KeyStatistics& probe) {
  return (1 - probe.null_share) * std::min(1.0, build.distinct / std::max(probe.distinct, 1.0));
}

double CostModel::table_bytes(Strategy strategy, const KeyStatistics& build, bool members_only) {
  if (strategy != Strategy::direct) {
    return static_cast<double>(hash_table_bytes(expected_keys(build), build.code_words));
  }
  return (static_cast<double>(build.span.value_or(0)) + 1) * (members_only ? 0.125 : 4);
}

// Inputs and outputs stream through the shared cache, so a table keeps only about half of it.
double CostModel::access(double bytes) const {
  const auto beyond = [&](std::size_t cache) {
    return std::max(0.0, 1 - static_cast<double>(cache) / std::max(bytes, 1.0));
  };
  return shared_cache_access * beyond(machine_.near_cache_bytes) +
         memory_access * beyond(machine_.shared_cache_bytes / 2);
}

double CostModel::find(Strategy strategy, const KeyStatistics& build, double touched_bytes) const {
  const double compare = strategy == Strategy::direct ? direct_find : hash_find;
  const double keys = (build.code_words - 1) * wide_code + (build.hashed ? confirm : 0);
  return compare + keys + access(touched_bytes);
}

Cost CostModel::build(Strategy strategy, const KeyStatistics& keys, bool members_only) const {
  const double rows = rows_of(keys);
  const double bytes = table_bytes(strategy, keys, members_only);
  const bool direct = strategy == Strategy::direct;
  const double fixed = bytes * stream_byte + (direct ? rows * range_scan : 0);
  if (direct && members_only) {
    return {fixed + rows * (bitmap_insert + (keys.sorted ? 0 : 2 * access(bytes))), 2 * bytes};
  }
  // A key is inserted for each of its rows in the round that first meets it, and found after that.
  const double run_length = 1 / std::max(1 - keys.repeat_share, 1e-3);
  const double inserted = std::min(rows, keys.distinct * 1.7 * run_length);
  const double insert = (direct ? direct_insert : hash_insert) + (keys.code_words - 1) * wide_code;
  const bool renumbered = !members_only && keys.distinct < 0.9 * rows;
  return {fixed + inserted * (insert + (renumbered ? renumber + access(bytes) : 0)) +
              (rows - inserted) * find(strategy, keys, bytes),
          bytes + inserted * (8 * keys.code_words + 4) + (renumbered ? rows * 4 : 0)};
}

Cost CostModel::group_rows(const KeyStatistics& keys) const {
  const double rows = keys.distinct < 0.9 * rows_of(keys) ? rows_of(keys) : 0;
  return {rows * counting_sort, rows * 12};
}

double CostModel::bloom_gain(double table_bytes, double keys, double probe_rows,
                             double hit_rate) const {
  const double look_up = hash_find + access(table_bytes);
  const double filtered = bloom_test + access(keys * 2) + hit_rate * (look_up + bloom_test);
  return probe_rows * (look_up - filtered) - keys * bloom_add;
}

Cost CostModel::probe(Strategy strategy, const KeyStatistics& build, const KeyStatistics& probe,
                      bool members_only) const {
  const double rows = rows_of(probe);
  const double bytes = table_bytes(strategy, build, members_only);
  const bool in_order = strategy == Strategy::direct && probe.sorted;
  const double touched = in_order ? 0 : std::min(bytes, probe.distinct * 64);
  const double gain = strategy == Strategy::hash
                          ? bloom_gain(touched, build.distinct, rows, hit_rate(build, probe))
                          : 0;
  return {rows * find(strategy, build, touched) - std::max(gain, 0.0),
          gain > 0 ? build.distinct * 2 : 0};
}

Cost CostModel::partition(const KeyStatistics& build, const KeyStatistics& probe) const {
  const double rows = rows_of(build) + rows_of(probe);
  const double each =
      deal_out + 2 * ((build.code_words - 1) * wide_code + (build.hashed ? confirm : 0));
  return {
      rows * each + rows_of(build) * hash_insert + rows_of(probe) * find(Strategy::hash, build, 0),
      rows * 8 * (build.code_words + 1)};
}

Cost CostModel::merge(const KeyStatistics& build, const KeyStatistics& probe) const {
  const double keys = (build.code_words - 1) * wide_code + (build.hashed ? 3 * confirm : 0);
  const double copied = mostly_unique(build) ? 0 : build.distinct;
  return {(rows_of(build) + rows_of(probe)) * order_scan + copied * renumber +
              rows_of(probe) * (hash_find + keys),
          copied * 12};
}

Cost CostModel::search(Strategy strategy, const SideStatistics& indexed,
                       const KeyStatistics& probe) const {
  const IndexStatistics& index = *indexed.index;
  const bool sorted = index.strategy == Strategy::merge;
  const double each =
      find(sorted ? Strategy::hash : index.strategy, indexed, index.bytes) * (sorted ? 3 : 1);
  if (strategy == Strategy::index) return {rows_of(probe) * each};
  const double batches = rows_of(probe) / 65536 + 1;
  const double searched = std::min(rows_of(probe), batches * probe.distinct);
  return {rows_of(probe) * find(Strategy::hash, probe, 0) * 2 + searched * (each + hash_insert)};
}

Cost CostModel::distinct(Strategy strategy, const KeyStatistics& keys, bool with_ids) const {
  const Cost first_rows{keys.distinct * copy_value, keys.distinct * 4 + rows_of(keys) / 8};
  if (strategy == Strategy::merge) return first_rows + Cost{rows_of(keys) * order_scan};
  return first_rows + build(strategy, keys, !with_ids && strategy == Strategy::hash);
}

Cost CostModel::gather(const SideStatistics& side, double rows, bool in_order) const {
  const double reach = in_order ? 0 : access(rows_of(side) * side.output_row_bytes);
  const double streamed = (in_order ? 2 : 1) * side.output_row_bytes * stream_byte;
  return {rows * (static_cast<double>(side.output_columns) * (copy_value + reach) + streamed)};
}

Cost CostModel::scattered(double count, double bytes) const {
  return {count * (copy_value + access(bytes))};
}

Cost CostModel::sort_pairs(double pairs) const {
  return Cost{pairs * 2 * counting_sort, pairs * 32} + scattered(2 * pairs, pairs * 4);
}

double CostModel::seconds(Cost cost, std::uint64_t rows) const {
  const double threads = std::clamp(static_cast<double>(rows) / rows_per_thread, 1.0,
                                    static_cast<double>(machine_.threads));
  return cost.nanoseconds * 1e-9 / threads;
}

}  // namespace rabbet::planner
