#pragma once

#include <memory>

#include "core/operators.hpp"
#include "cpu/tables/key_map.hpp"
#include "cpu/tables/row_groups.hpp"

namespace rabbet::cpu {

/// What turns a map's ids into build rows. Where no key repeats, ids are rows and both are empty.
struct KeyRows {
  Buffer<RowId> ids;      ///< Each row's, for content `marks`.
  RowGroups groups;       ///< Each id's from `first_group` on, for content `rows`.
  RowId first_group = 0;  ///< An id below this is the one row of its key.
};

/// A table over a map that holds `keys` keys, with ids below `id_count`.
std::shared_ptr<KeyTable> make_key_table(std::unique_ptr<KeyMap> map, std::size_t keys,
                                         std::size_t id_count, KeyRows rows);

}  // namespace rabbet::cpu
