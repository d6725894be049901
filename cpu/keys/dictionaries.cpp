#include "cpu/keys/dictionaries.hpp"

namespace rabbet::cpu {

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
