#include "core/dictionaries.hpp"

#include <unordered_map>
#include <utility>

#include "core/layout.hpp"

namespace rabbet {

ChunkDictionaries dictionaries_of(const Column& column) {
  ChunkDictionaries found{Column(column.type->children[0].type, {}), {}};
  auto& [values, starts] = found;
  std::unordered_map<const void*, std::size_t> latest;  // The last chunk with values at an address.
  std::size_t size = 0;
  for (const Array& chunk : column.chunks) {
    const Array& own = chunk.children[0];
    const auto [entry, is_new] =
        latest.try_emplace(own.buffers.size() > 1 ? own.buffers[1] : nullptr, starts.size());
    const std::size_t twin = std::exchange(entry->second, starts.size());
    if (!is_new && same_array(own, column.chunks[twin].children[0])) {
      starts.push_back(starts[twin]);
    } else {
      starts.push_back(std::exchange(size, size + own.length));
      values.chunks.push_back(own);
    }
  }
  return found;
}

}  // namespace rabbet
