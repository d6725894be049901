#pragma once

// Random arrays of any layout, and their rows as text, which is the reference for moving them.

#include <string>
#include <string_view>
#include <vector>

#include "rabbet/table.hpp"
#include "tests/cpp/support/arrays.hpp"

namespace rabbet::test {

/// A type whose children are named "f0", "f1", ....
TypePtr nested_type(std::string_view format, const std::vector<TypePtr>& children);

/// Every layout, with each width that has code of its own, and some nested in each other.
std::vector<TypePtr> every_layout();

/// Sliced at every level, in buffers of their exact size, with garbage in the slots of NULLs.
Array random_array(const TypePtr& type, std::size_t rows, Random& random);
Column random_column(const TypePtr& type, const std::vector<std::size_t>& lengths, Random& random);

/// Each row in a spelling that does not depend on how it is stored. A NULL is "null".
std::vector<std::string> spell_rows(const Column& column);

}  // namespace rabbet::test
