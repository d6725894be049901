#pragma once

#include <string>

#include "exec/call.hpp"
#include "exec/join/spec.hpp"

namespace rabbet {

/// One row of key columns, as a message shows it.
std::string describe_key(const Engine& engine, const Table& keys, RowId row);

/// Throws a `ValueError` that names a repeated key and its rows, if a side that should have each
/// key once does not. NULLs repeat only under `nulls_equal`.
void validate_cardinality(const Engine& engine, const JoinJob& job, Cardinality expected);

}  // namespace rabbet
