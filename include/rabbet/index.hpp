#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "rabbet/join.hpp"
#include "rabbet/options.hpp"
#include "rabbet/table.hpp"

namespace rabbet {

/// A hash index finds whole keys. A sorted one also finds leading columns and ranges.
enum class IndexKind : std::uint8_t { hash, sorted };

struct IndexOptions {
  IndexKind kind = IndexKind::hash;
  Hints hints = {};  ///< For a hash index, `strategy` may be `hash` or `direct`.
  Resources resources = {};
};

struct LookupOptions {
  bool nulls_equal = false;
  Hints hints = {};
  Resources resources = {};
};

struct RangeOptions {
  bool include_low = true;
  bool include_high = true;
  Hints hints = {};
  Resources resources = {};
};

/// A copy of a table, with a search structure on some of its columns. It never changes, copies of
/// it share everything, and any number of threads may use one at once.
///
/// It can be either side of any join, which may search it if the join's keys are the index's, in
/// any order. Where a call names no keys, it stands for its key columns.
///
/// Keys to look for may have any comparable types. Their columns pair with the index's by name if
/// they have its names, and otherwise by position.
class Index {
 public:
  /// With no `on`, every column is a key column.
  explicit Index(const Input& source, std::vector<std::string> on = {},
                 const IndexOptions& options = {});

  /// For each key in turn, the rows that have it. A sorted index also takes leading columns alone,
  /// and gives their rows in key order. Rows with equal keys keep the table's order.
  Table lookup(const Input& keys, const LookupOptions& options = {}) const;
  /// The same as row numbers: `left` in `keys`, and `right` in the table.
  JoinIndices lookup_indices(const Input& keys, const LookupOptions& options = {}) const;

  /// For each row of the bounds in turn, the rows from `low` to `high` in key order. An absent
  /// bound is an open end, and a bound may have leading columns alone. NULL sorts last; a row whose
  /// first key column is NULL is in no range, and a bound with a NULL gives no rows.
  Table range(const std::optional<Input>& low, const std::optional<Input>& high,
              const RangeOptions& options = {}) const;
  /// The same as row numbers: `left` in the bounds, and `right` in the table.
  JoinIndices range_indices(const std::optional<Input>& low, const std::optional<Input>& high,
                            const RangeOptions& options = {}) const;

  /// This index with a copy of `column` in place of one that is not a key. Nothing is built again.
  Index with_column(std::size_t position, const Column& column) const;

  const Table& table() const;
  const std::vector<std::string>& on() const;
  IndexKind kind() const;
  /// Of the search structure, without the table.
  std::size_t bytes() const;

 private:
  friend class Input;

  std::shared_ptr<const IndexState> state_;
};

}  // namespace rabbet
