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
};

/// Fills an empty map with the keys. Without `with_ids`, the ids in the map are first rows instead.
/// Absent if the map's seed proved bad.
template <int Words>
std::optional<Numbering> number_keys(const Context& context, const KeyColumns& keys,
                                     const KeyCodec& codec, FillableMap<Words>& map, bool with_ids);

}  // namespace rabbet::cpu
