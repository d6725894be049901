#include "cpu/keys/dictionaries.hpp"

#include <algorithm>

namespace rabbet::cpu {

bool same_array(const Array& a, const Array& b) {
  return a.length == b.length && a.offset == b.offset && a.buffers == b.buffers &&
         std::ranges::equal(a.children, b.children, same_array);
}

std::vector<Array> dictionaries_of(const Column& column) {
  std::vector<Array> found;
  for (const Array& chunk : column.chunks) {
    const Array& values = chunk.children[0];
    if (found.empty() || !same_array(found.back(), values)) found.push_back(values);
  }
  return found;
}

bool worth_interning(const Column& column) {
  return column.type->layout == Layout::dictionary &&
         Column(column.type->children[0].type, dictionaries_of(column)).rows() < column.rows();
}

}  // namespace rabbet::cpu
