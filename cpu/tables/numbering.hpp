#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "core/context.hpp"
#include "cpu/keys/codec.hpp"
#include "cpu/tables/code_map.hpp"

namespace rabbet::cpu {

/// Distinct keys, numbered in the order of their first rows. A rejected row takes a number of its
/// own, which the map never gives; so where no key repeats, a key's id is its row.
struct Numbering {
  std::size_t count = 0;         ///< Of ids.
  std::size_t keys = 0;          ///< In the map.
  Buffer<std::uint64_t> firsts;  ///< A bit for each row that is the first of its id.
  Buffer<RowId> ids;             ///< Each row's. Empty if not asked for, or if no key repeats.

  /// If not empty, the numbering is sparse instead: a key with one row has that as its id, and the
  /// n-th of the others has the number of rows plus n. These are their rows, and `ids` has each
  /// one's n. A key's rows ascend.
  Buffer<RowId> shared_rows;
};

/// Fills an empty map with the keys. Without `with_ids`, the ids in the map are first rows instead.
/// It may be sparse if at most `few_repeats` rows repeat a key. Absent if the seed proved bad.
template <int Words>
std::optional<Numbering> number_keys(const Context& context, const KeyColumns& keys,
                                     const KeyCodec& codec, FillableMap<Words>& map, bool with_ids,
                                     std::size_t few_repeats = 0);

}  // namespace rabbet::cpu
