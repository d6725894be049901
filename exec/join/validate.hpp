#pragma once

#include <string>

#include "exec/call.hpp"
#include "exec/join/spec.hpp"

namespace rabbet {

/// The sides whose keys must be unique.
constexpr Sides<bool> unique_sides(Cardinality expected) {
  const bool both = expected == Cardinality::one_to_one;
  return {both || expected == Cardinality::one_to_many,
          both || expected == Cardinality::many_to_one};
}

/// One row of key columns, as a message shows it.
std::string describe_key(const Engine& engine, const Table& keys, RowId row);

/// Like `validate_cardinality`, for some rows of one side. `numbers` are their positions in it.
void validate_part(const Engine& engine, const Table& keys, const Column& numbers, bool nulls_equal,
                   Cardinality expected, Side side);

/// Throws a `ValueError` that names a repeated key and its rows, if a side that should have each
/// key once does not. NULLs repeat only under `nulls_equal`.
void validate_cardinality(const Engine& engine, const JoinJob& job, Cardinality expected);

}  // namespace rabbet
