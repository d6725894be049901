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
               const std::vector<std::size_t>& keys, GroupOutput output, const Hints& hints);

  const Plan& plan() const { return groups_.plan; }

  /// Columns with a row for each group.
  struct Columns {
    std::size_t rows;
    std::vector<Column> keys = {}, aggregates = {};
  };
  Columns reduce() const;

 private:
  bool counts_distinct() const;
  Mask repeats(const Column& values) const;
  Fold fold(std::size_t index) const;
  Fold count(std::size_t index) const;
  Fold sum(std::size_t index) const;
  /// The column that an aggregate reads: its input, or its states.
  std::size_t source(std::size_t index) const;

  const Engine& engine_;
  const AggregateSpec& spec_;
  const Table& table_;
  bool partials_;
  GroupOutput output_;
  Table keys_;
  Groups groups_;
};

}  // namespace rabbet
