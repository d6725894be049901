#pragma once

#include <vector>

#include "core/layout.hpp"
#include "rabbet/table.hpp"

namespace rabbet::cpu {

/// The dictionaries of a column's chunks; one that several chunks share counts once.
std::vector<Array> dictionaries_of(const Column& column);

bool is_dictionary(const Column& column);

/// Whether this is a dictionary column whose values are fewer than its rows.
bool worth_interning(const Column& column);

}  // namespace rabbet::cpu
