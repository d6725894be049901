#pragma once

// What the operations other than joins mean, on plain values.

#include <string>
#include <vector>

#include "rabbet/aggregate.hpp"
#include "rabbet/set_operations.hpp"
#include "rabbet/top_k.hpp"
#include "tests/cpp/support/value.hpp"

namespace rabbet::test {

using Rows = std::vector<Values>;

/// Sums must fit 128 bits, and the average of a decimal is that of its stored integers.
Rows reference_aggregate(const Table& table, const std::vector<std::string>& by,
                         const std::vector<Aggregate>& aggregates);

Rows reference_set_operation(SetOperation operation, const Table& a, const Table& b, bool all);

Rows reference_top_k(const Table& table, const std::vector<SortKey>& by, std::size_t k,
                     std::size_t offset);

/// 1, 0 or NULL for each value.
Values reference_quantified(const Values& values, Comparison op, const Values& candidates,
                            bool all);

Rows sorted_rows(Rows rows);

}  // namespace rabbet::test
