#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "core/operators.hpp"
#include "planner/statistics.hpp"
#include "rabbet/index.hpp"

namespace rabbet {

/// What an `Index` holds.
struct IndexState {
  Table table;
  std::vector<std::string> on;  ///< Each names just one column.
  Backend backend = Backend::cpu;
  std::shared_ptr<const KeyIndex> keys;
  /// For searches in key order, if a key is an ordered dictionary: the keys, with its ranks.
  std::shared_ptr<const KeyIndex> ranked_keys;
  IndexStatistics statistics;
  KeySample sample;  ///< Kept, so that no join need read the keys to plan.

  Table key_columns() const;
  IndexKind kind() const {
    return statistics.strategy == Strategy::merge ? IndexKind::sorted : IndexKind::hash;
  }
};

}  // namespace rabbet
