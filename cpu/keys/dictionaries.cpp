#include "cpu/keys/dictionaries.hpp"

#include <unordered_map>

namespace rabbet::cpu {

std::vector<Array> dictionaries_of(const Column& column) {
  std::vector<Array> found;
  std::unordered_map<const void*, std::size_t> latest_at;
  for (const Array& chunk : column.chunks) {
    const Array& values = chunk.children[0];
    if (!found.empty() && same_array(found.back(), values)) continue;
    const void* memory = values.buffers.size() > 1 ? values.buffers[1] : nullptr;
    const auto [latest, is_new] = latest_at.emplace(memory, found.size());
    if (!is_new && same_array(found[latest->second], values)) continue;
    latest->second = found.size();
    found.push_back(values);
  }
  return found;
}

bool is_dictionary(const Column& column) { return column.type->layout == Layout::dictionary; }

bool worth_interning(const Column& column) {
  return is_dictionary(column) &&
         Column(column.type->children[0].type, dictionaries_of(column)).rows() < column.rows();
}

}  // namespace rabbet::cpu
