#pragma once

// Puts the inputs of tests on the host or on the device.

#include <string>

#include "rabbet/options.hpp"
#include "rabbet/table.hpp"

namespace rabbet::test {

/// For the CUDA backend, a copy on the device about every other time. Otherwise the table itself.
Table place(const Table& table, const Hints& hints);

/// Makes the choices that follow repeatable.
void restart_places();

std::string describe_place(const Table& table);

}  // namespace rabbet::test
