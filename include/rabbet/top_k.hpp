#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "rabbet/options.hpp"
#include "rabbet/plan.hpp"
#include "rabbet/table.hpp"

namespace rabbet {

struct SortKey {
  std::string column;
  bool descending = false;
};

/// SQL's ORDER BY, LIMIT `k` and OFFSET. Ties keep their input order, and NULLs come last in either
/// direction. An ordered dictionary sorts in its own order.
Result top_k(const Table& table, const std::vector<SortKey>& by, std::uint64_t k,
             std::uint64_t offset = 0, const RunOptions& options = {});

}  // namespace rabbet
