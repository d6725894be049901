#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "rabbet/options.hpp"
#include "rabbet/plan.hpp"
#include "rabbet/table.hpp"

namespace rabbet {

/// Has `to_string` and `parse`, like the enumerations of the options.
enum class AggregateFunction : std::uint8_t { count, count_distinct, sum, min, max, avg };

/// One output column of `aggregate`.
struct Aggregate {
  std::string name;
  AggregateFunction function = AggregateFunction::count;
  std::optional<std::string> column = {};  ///< Without one, `count` counts rows.
};

/// A row for each key, in the order of their first rows: the `by` columns, then the aggregates.
/// NULL is one key, and an empty `by` gives exactly one row. NULL values are skipped, and a group
/// without values gives NULL, or 0 for a count. Integer and decimal sums are exact, and throw
/// `OverflowError` only if the whole sum does not fit.
Result aggregate(const Table& table, const std::vector<std::string>& by,
                 const std::vector<Aggregate>& aggregates, const RunOptions& options = {});

struct AggregateSpec;

/// An aggregation in steps, for input that comes in parts. A *partial* is a plain table: the group
/// keys, then the values that `count_distinct` has seen, then opaque states. A group may have any
/// number of rows in it, so partials may be concatenated, reordered and split in any way.
///
///     finish(concatenation of partial(part) for each part) == aggregate(all the parts)
class AggregatePhases {
 public:
  /// Throws whatever `aggregate` would for these names and types.
  AggregatePhases(const Schema& input, const std::vector<std::string>& by,
                  const std::vector<Aggregate>& aggregates);

  const Schema& partial_schema() const;
  const Schema& result_schema() const;

  /// The leading columns of a partial that are group keys. Partials that are partitioned on them
  /// can be finished one partition at a time.
  std::size_t key_columns() const;
  /// The leading columns that are keys or `count_distinct` values. Partitioning on these splits
  /// even one group; see `settle`.
  std::size_t identity_columns() const;

  /// Input rows to a partial.
  Result partial(const Table& rows, const RunOptions& options = {}) const;
  /// Partials to an equivalent one in which no two rows agree on the identity columns.
  Result merge(const Table& partials, const RunOptions& options = {}) const;
  /// Like `merge`, but replaces the `count_distinct` values by their number, which leaves one row
  /// for each group. Only for a whole partition on the identity columns.
  Result settle(const Table& partials, const RunOptions& options = {}) const;
  /// Partials, merged or not, to the result. They must hold all the rows of their groups.
  Result finish(const Table& partials, const RunOptions& options = {}) const;

  /// What the library's own drivers run.
  const AggregateSpec& spec() const { return *spec_; }

 private:
  std::shared_ptr<const AggregateSpec> spec_;
};

}  // namespace rabbet
