#pragma once

// Dictionary keys are looked up once for each dictionary value, not once for each row.

#include <memory>
#include <vector>

#include "core/context.hpp"
#include "cpu/keys/columns.hpp"
#include "cpu/tables/key_map.hpp"

namespace rabbet::cpu {

/// Build keys in which each dictionary column has become a small integer, equal where values are.
class InternedKeys {
 public:
  /// Leaves a dictionary as it is where that is quicker, unless `always`.
  InternedKeys(const Context& context, std::shared_ptr<const KeyColumns> keys, bool nulls_equal,
               bool always);

  const std::shared_ptr<const KeyColumns>& columns() const { return columns_; }

  /// Makes a map over `columns()` take keys as users hold them.
  std::unique_ptr<KeyMap> adapt(std::unique_ptr<KeyMap> map) const;

 private:
  std::shared_ptr<const KeyColumns> columns_;
  std::vector<std::shared_ptr<const KeyMap>> value_maps_;  ///< Null for a column left as it was.
};

/// As `Operators::dictionary_ranks`.
Column dictionary_ranks(const Context& context, const Column& column, const Column& order);

}  // namespace rabbet::cpu
