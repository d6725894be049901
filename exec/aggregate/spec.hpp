#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "rabbet/aggregate.hpp"

namespace rabbet {

struct BoundAggregate {
  AggregateFunction function;
  std::optional<std::size_t> column;  ///< In the input.
  std::size_t distinct = 0;           ///< For `count_distinct`: a position in `distinct_columns`.
};

/// An aggregation, checked against its input's schema, with positions for names.
///
/// A partial has the keys, a column for each of `distinct_columns`, and a state for each aggregate.
/// A row has at most one of those values, and a NULL state adds nothing to its group. The state of
/// `count_distinct` counts only values that have been settled.
struct AggregateSpec {
  std::vector<std::size_t> keys;
  std::vector<std::size_t> distinct_columns;  ///< Of the input, each once.
  std::vector<BoundAggregate> aggregates;
  Schema input, partial, result;

  std::size_t identity_columns() const { return keys.size() + distinct_columns.size(); }
};

/// Throws for whatever is wrong with the names and types, before any work.
AggregateSpec bind_aggregate(const Schema& input, const std::vector<std::string>& by,
                             const std::vector<Aggregate>& aggregates);

/// Throws `TypeError` unless a table has the columns that the spec reads from input rows, or from
/// partials.
void check_columns(const AggregateSpec& spec, const Schema& given, bool partials);

}  // namespace rabbet
