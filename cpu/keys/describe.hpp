#pragma once

#include <string>

#include "rabbet/table.hpp"

namespace rabbet::cpu {

/// One value of a key column, as a message shows it.
std::string describe_value(const Column& column, RowId row);

}  // namespace rabbet::cpu
