#include "planner/gpu_cost.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/device_table_size.hpp"
#include "planner/estimates.hpp"
#include "planner/planner.hpp"

namespace rabbet::planner {
namespace {

// Nanoseconds, from an H100's rates for copies and for random 8-byte accesses. They are not fitted
// to these kernels.
constexpr double stream_byte = 1.0 / 3000;
constexpr double cached_read = 1.0 / 136, uncached_read = 1.0 / 32;
constexpr double cached_atomic = 1.0 / 68, uncached_atomic = 1.0 / 13;
constexpr double sort_row = 0.031;
/// One comparison of a search, which is bound by its instructions and not by memory.
constexpr double compare_row = 0.004;
/// Reads of a hash table for each look-up, since a full bucket sends it on to the stash.
constexpr double stash_factor = 1.3;
/// A launch and the wait for its answer.
constexpr double round_trip = 15'000;

/// Two passes over the codes, and writing them with their rows.
constexpr double slice_row = 28 * stream_byte;

double reads_of(Strategy strategy) { return strategy == Strategy::direct ? 1 : stash_factor; }

double table_bytes(Strategy strategy, const KeyStatistics& keys, bool members_only) {
  if (strategy == Strategy::direct) return CostModel::table_bytes(strategy, keys, members_only);
  if (strategy == Strategy::merge) return keys.distinct * 4;
  const std::uint64_t compact = device_compact_slots(keys.rows, expected_keys(keys));
  return 16 * static_cast<double>(compact > 0 ? compact
                                              : std::uint64_t{1} << device_bucket_bits(keys.rows));
}

Cost check_order(const KeyStatistics& keys) {
  return {keys.columns * (round_trip + rows_of(keys) * compare_row), rows_of(keys)};
}

}  // namespace

// Each half of the cache keeps its own copy of what is read, so a table gets half of it.
double GpuCostModel::missed_share(double bytes) const {
  return std::max(0.0, 1 - cache_bytes_ / 2 / std::max(bytes, 1.0));
}

double GpuCostModel::read(double bytes) const {
  return cached_read + (uncached_read - cached_read) * missed_share(bytes);
}

Cost GpuCostModel::build(Strategy strategy, const KeyStatistics& keys, bool members_only) const {
  const double rows = rows_of(keys);
  const double bytes = table_bytes(strategy, keys, members_only);
  if (strategy == Strategy::merge) return check_order(keys) + Cost{round_trip, bytes};
  const double scans = strategy == Strategy::direct ? 2 : 1;
  const Cost fixed{2 * round_trip + (bytes + scans * rows * 8) * stream_byte, bytes + rows};
  if (strategy == Strategy::partitioned) {
    return fixed + Cost{round_trip + rows * (slice_row + cached_atomic) + 2 * bytes * stream_byte,
                        rows * 12};
  }
  const double touched =
      strategy == Strategy::direct && keys.sorted ? 0 : std::min(bytes, keys.distinct * 32);
  const double atomic = cached_atomic + (uncached_atomic - cached_atomic) * missed_share(touched);
  return fixed + Cost{keys.distinct * atomic +
                      std::max(0.0, rows - keys.distinct) * read(touched) * reads_of(strategy)};
}

double GpuCostModel::bloom_gain(double table_bytes, double keys, double probe_rows,
                                double hit_rate) const {
  constexpr double nearest_cache_bytes = 200'000;
  const auto filter_bytes =
      static_cast<double>(device_bloom_words(static_cast<std::size_t>(keys))) * 8;
  const double test = filter_bytes < nearest_cache_bytes ? cached_read / 2 : read(filter_bytes);
  const double look_up = stash_factor * read(table_bytes);
  // Without a filter, a large table would be probed a slice at a time.
  const double unfiltered = std::min(look_up, slice_row + stash_factor * cached_read);
  // Sampling the hit rate takes several round trips.
  const double making = 8 * round_trip + keys * cached_atomic + table_bytes * stream_byte;
  return probe_rows * (unfiltered - test - hit_rate * look_up) - making;
}

Cost GpuCostModel::distinct(Strategy strategy, const KeyStatistics& keys) const {
  const double rows = rows_of(keys);
  const Cost select{2 * round_trip + rows * 12 * stream_byte, rows * 5};
  if (strategy == Strategy::merge) return select;
  const double touched = std::min(table_bytes(strategy, keys, false), keys.distinct * 32);
  return select + build(strategy, keys, false) + Cost{rows * read(touched) * reads_of(strategy)};
}

// Rows that are not grouped already are sorted by group, and their values then read in that order.
Cost GpuCostModel::fold(const KeyStatistics& keys, std::size_t folds) const {
  const double rows = rows_of(keys);
  const double row = keys.sorted ? 8 * stream_byte : sort_row + read(rows * 8);
  return {static_cast<double>(folds) * (2 * round_trip + rows * row), rows * 16};
}

Cost GpuCostModel::join(JoinShape shape, const Candidate& candidate) const {
  Cost cost;
  if (candidate.distinct_prepass) {
    SideStatistics& right = shape.sides.right;
    cost = distinct(right.sorted ? Strategy::merge : Strategy::hash, right);
    if (!shape.has_conditions) right.rows = static_cast<std::uint64_t>(right.distinct);
  }
  const Strategy strategy = candidate.strategy;
  const SideStatistics& built = shape.sides[candidate.build];
  const SideStatistics& probe = shape.sides[other(candidate.build)];
  const bool members = members_only(shape, candidate.build);
  const bool pairs = !is_existence(shape.kind) || shape.has_conditions;
  const bool indexed = uses_index(strategy);
  const double bytes = indexed ? built.index->bytes : table_bytes(strategy, built, members);
  const double rows = rows_of(probe);
  cost = cost + Cost{round_trip + rows * 8 * stream_byte, rows * 8};
  if (!indexed) cost = cost + build(strategy, built, members);
  if (indexed && built.index->leaves_equalities) {
    cost.nanoseconds += rows * rows_of(built) / std::max(built.index->keys, 1.0) * uncached_read;
  }

  // A probe that must answer row by row takes the rows as they come.
  const bool in_row_order =
      members || built.hashed ||
      (pairs && (shape.ordered || keeps_unmatched(shape.kind, other(candidate.build))));
  if (strategy == Strategy::merge) {
    // A row checks both ends of what its tile of 256 spans, searches between them, and confirms.
    const double steps = 3 + std::log2(2 + 256 * built.distinct / std::max(rows, 1.0));
    cost = cost + check_order(probe) + Cost{3 * round_trip + rows * steps * compare_row, rows * 5};
  } else if (strategy == Strategy::index_hash) {
    const double own_bytes = table_bytes(Strategy::hash, probe, false);
    cost =
        cost + distinct(Strategy::hash, probe) +
        Cost{2 * round_trip + rows * read(own_bytes) + probe.distinct * stash_factor * read(bytes)};
  } else if (strategy == Strategy::partitioned && !in_row_order) {
    cost = cost +
           Cost{rows * (slice_row + stash_factor * cached_read) + bytes * stream_byte, rows * 12};
  } else {
    const bool in_order = strategy == Strategy::direct && probe.sorted;
    const double touched = in_order ? 0 : std::min(bytes, probe.distinct * 32);
    // A sample this small cannot foresee the hit rate, so no Bloom filter is counted on.
    cost.nanoseconds += rows * read(touched) * reads_of(strategy);
  }

  if (!pairs && !members) cost.nanoseconds += 2 * round_trip + rows * read(rows_of(built));
  if (!indexed && !members && built.distinct < 0.9 * rows_of(built)) {
    cost = cost + Cost{rows_of(built) *
                           (read(bytes) + (pairs && strategy != Strategy::merge ? sort_row : 0)),
                       rows_of(built) * 28};
  }
  const double result = estimated_rows(shape);
  if (pairs && shape.ordered && candidate.build == Side::left)
    cost.nanoseconds += result * sort_row;
  for (const Side side : both_sides) {
    const SideStatistics& from = shape.sides[side];
    const bool scattered = pairs && (side == candidate.build || strategy == Strategy::partitioned);
    const double reach = scattered ? read(rows_of(from) * from.output_row_bytes) : 0;
    cost.nanoseconds += result * (static_cast<double>(from.output_columns) * reach +
                                  from.output_row_bytes * 2 * stream_byte);
  }
  return cost;
}

}  // namespace rabbet::planner
