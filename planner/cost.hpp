#pragma once

#include <cstddef>
#include <cstdint>

#include "planner/statistics.hpp"
#include "rabbet/plan.hpp"

namespace rabbet::planner {

struct Cost {
  double nanoseconds = 0;  ///< Of wall time.
  double bytes = 0;        ///< Working memory.

  double seconds() const { return nanoseconds * 1e-9; }
  Cost operator+(Cost other) const {
    return {nanoseconds + other.nanoseconds, bytes + other.bytes};
  }
  Cost operator*(double chance) const { return {nanoseconds * chance, bytes * chance}; }
};

/// The keys to make room for: all the rows, unless many clearly repeat.
std::size_t expected_keys(const KeyStatistics& keys);

/// The chance that some key repeats.
double repeat_chance(const KeyStatistics& keys);

/// The chance that so many repeat that a table groups all its rows.
double grouping_chance(const KeyStatistics& keys);

/// Prices the CPU's kernels from cache sizes and measured rates.
class CostModel {
 public:
  explicit CostModel(const Machine& machine) : machine_(machine) {}

  /// What is looked up. `members_only` makes a direct table a bitmap.
  static double table_bytes(Strategy strategy, const KeyStatistics& build, bool members_only);

  /// A whole join.
  Cost join(JoinShape shape, const Candidate& candidate) const;

  /// With `grouped`, the rows of each key are laid out together.
  Cost build(Strategy strategy, const KeyStatistics& keys, bool members_only,
             bool grouped = false) const;
  /// With a Bloom filter where that is cheaper.
  Cost probe(Strategy strategy, const KeyStatistics& build, const KeyStatistics& probe,
             bool members_only, double hit_rate) const;
  /// Dealing out both sides' keys and row numbers, and joining each partition by hashing.
  Cost partition(const KeyStatistics& build, const KeyStatistics& probe) const;
  /// What a candidate would waste of the join's check.
  Cost wasted_check(const JoinShape& shape, const Candidate& candidate) const;
  /// Checking that both sides are sorted, and finding each probe row's key.
  Cost merge(const KeyStatistics& build, const KeyStatistics& probe) const;
  /// Finding each probe row's key in an index.
  Cost search(Strategy strategy, const SideStatistics& indexed, const KeyStatistics& probe) const;
  /// Finding the first row of each key, or with `with_ids` every row's group.
  Cost distinct(Strategy strategy, const KeyStatistics& keys, bool with_ids) const;

  /// The time that a Bloom filter in front of a hash table saves; negative if it costs time.
  double bloom_gain(double table_bytes, double keys, double probe_rows, double hit_rate) const;

  /// What one of many reads anywhere in `bytes` takes beyond one in the nearest cache.
  double access(double bytes) const;
  /// One step's time on one thread, shared among as many as this many rows keep busy.
  Cost step(double nanoseconds, double rows, double bytes = 0) const;

 private:
  Cost group_rows(const KeyStatistics& keys) const;
  double find(Strategy strategy, const KeyStatistics& build, const KeyStatistics& probe,
              double bytes, bool members_only) const;

  Machine machine_;
};

}  // namespace rabbet::planner
