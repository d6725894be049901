#pragma once

#include <memory>

#include "core/operators.hpp"
#include "cpu/keys/order.hpp"
#include "cpu/tables/key_map.hpp"
#include "cpu/tables/sorted_map.hpp"

namespace rabbet::cpu {

/// An index over a hash or direct map that was built with `nulls_equal` and with ids.
std::shared_ptr<KeyIndex> make_hash_index(const Context& context, NumberedKeys keys);

/// Sorts the keys' rows, unless they ascend already, and builds a search tree.
std::shared_ptr<KeyIndex> make_sorted_index(const Context& context,
                                            std::shared_ptr<const KeyColumns> keys,
                                            const std::optional<Runs>& runs);

/// A table over keys that are sorted already, which batches of sorted keys merge with.
std::shared_ptr<KeyTable> make_merge_table(const Context& context,
                                           std::shared_ptr<const KeyColumns> keys, const Runs& runs,
                                           bool nulls_equal);

}  // namespace rabbet::cpu
