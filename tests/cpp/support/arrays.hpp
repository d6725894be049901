#pragma once

// Builds Arrow arrays and tables from plain values.

#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "rabbet/table.hpp"
#include "tests/cpp/support/value.hpp"

namespace rabbet::test {

using Random = std::mt19937_64;

/// An Arrow format string, or two around a slash for a dictionary: "l", "vu", "s/u".
TypePtr type_from(std::string_view format);

/// Buffers have their exact size, so that a sanitizer sees any read beyond them. The slot of a NULL
/// holds a nearby value, which would match if the NULL were overlooked.
Array make_array(std::string_view format, const Values& values);
inline Array int64s(const Values& values) { return make_array("l", values); }

/// The same values in uneven chunks, some empty. Each is a slice of a longer array, with its own
/// dictionary.
Column make_chunks(std::string_view format, const Values& values, Random& random);

/// The name of key column `i` in a generated table: "k0", "k1", ....
std::string key_name(std::size_t i);

/// A table of key columns.
Table key_table(const std::vector<Column>& columns);

Table with_column(const Table& table, const std::string& name, const Column& column);
Table with_row_numbers(const Table& table, const std::string& name);

}  // namespace rabbet::test
