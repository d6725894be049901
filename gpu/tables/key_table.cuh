#pragma once

#include <memory>

#include "gpu/tables/key_map.cuh"

namespace rabbet::gpu {

std::shared_ptr<KeyTable> make_key_table(const Context& context, KeyMap map, std::size_t rows,
                                         const TableSpec& spec);

std::shared_ptr<KeyIndex> make_hash_index(const Context& context, KeyMap map, std::size_t rows);

/// Numbers the groups that `KeyMap::take_first_rows` describes, and spoils that list.
Grouping number_groups(const Context& context, const Buffer<RowId>& first_rows, bool with_ids);

}  // namespace rabbet::gpu
