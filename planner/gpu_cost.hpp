#pragma once

#include "planner/cost.hpp"
#include "rabbet/plan.hpp"

namespace rabbet::planner {

/// Prices the CUDA kernels, on data that is on the device. Only one of them runs at a time, so
/// their nanoseconds are wall time.
class GpuCostModel {
 public:
  explicit GpuCostModel(const Machine& machine)
      : cache_bytes_(static_cast<double>(machine.shared_cache_bytes)) {}

  Cost join(JoinShape shape, const Candidate& candidate) const;
  Cost distinct(Strategy strategy, const KeyStatistics& keys) const;
  /// So many aggregates, once the rows have their groups.
  Cost fold(const KeyStatistics& keys, std::size_t folds) const;

  /// As `CostModel::bloom_gain`.
  double bloom_gain(double table_bytes, double keys, double probe_rows, double hit_rate) const;

 private:
  double missed_share(double bytes) const;
  double read(double bytes) const;
  Cost build(Strategy strategy, const KeyStatistics& keys, bool members_only) const;

  double cache_bytes_;
};

}  // namespace rabbet::planner
