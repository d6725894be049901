#pragma once

#include <span>
#include <string>
#include <vector>

#include "exec/call.hpp"

namespace rabbet {

/// The positions of the named columns, or of all if there are none. Each must be able to be a key.
std::vector<std::size_t> bind_keys(const Schema& schema, std::span<const std::string> names);

struct DistinctRows {
  Selection rows;  ///< The first of each key.
  Plan plan;
};

/// Every column of `keys` is a key column.
DistinctRows find_distinct(const Engine& engine, const Table& keys, const Hints& hints = {});

}  // namespace rabbet
