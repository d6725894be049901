#pragma once

#include <vector>

#include "rabbet/table.hpp"

namespace rabbet::cpu {

/// Whether two arrays are the same view of the same memory.
bool same_array(const Array& a, const Array& b);

/// The dictionaries of a column's chunks; one that consecutive chunks share counts once.
std::vector<Array> dictionaries_of(const Column& column);

/// Whether this is a dictionary column whose values are fewer than its rows.
bool worth_interning(const Column& column);

}  // namespace rabbet::cpu
