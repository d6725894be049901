#pragma once

// Keys of every kind that an ordered search treats differently.

#include <string>
#include <vector>

#include "tests/cpp/support/arrays.hpp"

namespace rabbet::test {

/// One key column on two sides, which have some values in common.
struct KeyPart {
  const char* format;
  Values pool;
  const char* other_format;
  Values other_pool;
};

using KeyShape = std::vector<KeyPart>;

/// Codes with bits to spare, with none and with too few; mixed types; texts with and without a
/// common prefix.
std::vector<KeyShape> key_shapes();

std::string describe(const KeyShape& shape);

/// Rows for the first side, or with `other` for the second.
std::vector<Values> draw_rows(const KeyShape& shape, bool other, std::size_t rows,
                              double null_share, Random& random);

/// The leading `columns` of the rows, in uneven chunks.
Table shaped_table(const KeyShape& shape, bool other, const std::vector<Values>& rows,
                   std::size_t columns, Random& random);

}  // namespace rabbet::test
