#pragma once

#include <memory>

#include "gpu/tables/key_map.cuh"

namespace rabbet::gpu {

/// With `rejects_nulls`, a probe row that has a NULL matches nothing, even if the map has its key.
std::shared_ptr<KeyTable> make_key_table(const Context& context, std::unique_ptr<KeyMap> map,
                                         std::size_t rows, const TableSpec& spec,
                                         bool rejects_nulls);

std::shared_ptr<KeyIndex> make_hash_index(const Context& context, std::unique_ptr<KeyMap> map,
                                          std::size_t rows);

}  // namespace rabbet::gpu
