#pragma once

#include <cstddef>
#include <cstdint>

#include "planner/statistics.hpp"

namespace rabbet::planner {

struct Cost {
  double nanoseconds = 0;  ///< On one thread.
  double bytes = 0;        ///< Working memory.

  Cost operator+(Cost other) const {
    return {nanoseconds + other.nanoseconds, bytes + other.bytes};
  }
};

/// The keys to make room for: all the rows, unless many clearly repeat.
std::size_t expected_keys(const KeyStatistics& keys);

/// Prices the kernels from cache sizes and a few measured rates.
class CostModel {
 public:
  explicit CostModel(const Machine& machine) : machine_(machine) {}

  /// What is looked up. `members_only` makes a direct table a bitmap.
  static double table_bytes(Strategy strategy, const KeyStatistics& build, bool members_only);

  Cost build(Strategy strategy, const KeyStatistics& keys, bool members_only) const;
  /// Laying out the rows of each key together.
  Cost group_rows(const KeyStatistics& keys) const;
  /// With a Bloom filter where that is cheaper.
  Cost probe(Strategy strategy, const KeyStatistics& build, const KeyStatistics& probe,
             bool members_only) const;
  /// Dealing out both sides' keys and row numbers, and joining each partition by hashing.
  Cost partition(const KeyStatistics& build, const KeyStatistics& probe) const;
  /// Checking that both sides are sorted, and finding each probe row's key.
  Cost merge(const KeyStatistics& build, const KeyStatistics& probe) const;
  /// Finding each probe row's key in an index.
  Cost search(Strategy strategy, const SideStatistics& indexed, const KeyStatistics& probe) const;
  /// Finding the first row of each key, or with `with_ids` every row's group.
  Cost distinct(Strategy strategy, const KeyStatistics& keys, bool with_ids) const;
  /// Copying `rows` rows of a side's output columns.
  Cost gather(const SideStatistics& side, double rows, bool in_order) const;
  /// `count` reads or writes anywhere in `bytes`.
  Cost scattered(double count, double bytes) const;
  Cost sort_pairs(double pairs) const;

  /// The time that a Bloom filter in front of a hash table saves; negative if it costs time.
  double bloom_gain(double table_bytes, double keys, double probe_rows, double hit_rate) const;

  /// Wall time for work on this many rows.
  double seconds(Cost cost, std::uint64_t rows) const;

 private:
  double access(double bytes) const;
  double find(Strategy strategy, const KeyStatistics& build, double touched_bytes) const;

  Machine machine_;
};

/// The share of `probe`'s rows that find a partner, if the side with fewer keys has only shared
/// ones.
double hit_rate(const KeyStatistics& build, const KeyStatistics& probe);

}  // namespace rabbet::planner
