#pragma once

#include <cstddef>
#include <vector>

#include "exec/aggregate/spec.hpp"
#include "exec/groups.hpp"

namespace rabbet {

/// What one grouping makes of its groups.
enum class GroupOutput : std::uint8_t {
  result,
  settled,    ///< States, with the `count_distinct` values counted into them.
  unsettled,  ///< States, beside which the caller keeps those values.
};

/// Input rows or partials, grouped by some of their columns.
class GroupedTable {
 public:
  GroupedTable(const Engine& engine, const AggregateSpec& spec, const Table& table, bool partials,
               const std::vector<std::size_t>& keys, const Hints& hints);

  std::size_t size() const { return groups_.grouping.first_rows.size; }
  const Plan& plan() const { return groups_.plan; }

  /// The key columns, with a row for each group.
  std::vector<Column> keys() const;
  /// One of the spec's aggregates, with a row for each group.
  Column aggregate(std::size_t index, GroupOutput output) const;

 private:
  Mask repeats(const Column& values) const;
  Column count(std::size_t index, GroupOutput output) const;
  Column sum(std::size_t index, GroupOutput output) const;
  Column extreme(std::size_t index) const;
  /// The column that an aggregate reads: its input, or its states.
  std::size_t source(std::size_t index) const;

  const Engine& engine_;
  const AggregateSpec& spec_;
  const Table& table_;
  bool partials_;
  Table keys_;
  Groups groups_;
};

}  // namespace rabbet
