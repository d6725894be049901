#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include "rabbet/buffer.hpp"
#include "rabbet/options.hpp"
#include "rabbet/plan.hpp"
#include "rabbet/table.hpp"

namespace rabbet {

class Index;
struct IndexState;

/// One side of a join. A column or a range becomes a table whose one column is called "key".
class Input {
 public:
  Input(Table table) : table_(std::move(table)) {}
  Input(Column column) : table_(Table::of({{"key", std::move(column)}})) {}
  Input(Array array) : Input(Column(std::move(array))) {}
  template <PrimitiveRange R>
  Input(const R& values) : Input(Column(values)) {}
  Input(const Index& index);

  const Table& table() const { return table_; }
  /// Null unless this is an `Index`.
  const IndexState* index() const { return index_.get(); }

 private:
  Table table_;
  std::shared_ptr<const IndexState> index_;
};

struct JoinIndices {
  Buffer<RowId> left;   ///< `no_row` marks a missing partner, here and in `right`.
  Buffer<RowId> right;  ///< As long as `left`, but empty for semi, anti and `not_in` joins.
};

/// The left columns, then the right's; a key with one name on both sides appears once.
Result join(const Input& left, const Input& right, const JoinOptions& options);

/// The rows that `join` would pair. If no keys are named, the columns pair up by position; the
/// same holds for `join_size` and `isin`. Not for mark joins.
JoinIndices join_indices(const Input& left, const Input& right, const JoinOptions& options = {});

/// The number of rows that `join` would return, without writing them.
std::uint64_t join_size(const Input& left, const Input& right, const JoinOptions& options = {});

/// A boolean for each value, never NULL: whether a semi join with `candidates` would keep it.
Array isin(const Input& values, const Input& candidates, const JoinOptions& options = {});

/// The plan that `join` would run.
Plan explain(const Input& left, const Input& right, const JoinOptions& options);

/// Where an output column of `join` comes from. A merged key of a right or full join has both.
struct OutputColumn {
  Field field;
  std::optional<std::size_t> left = {};  ///< A position in the left schema. `mark` has neither.
  std::optional<std::size_t> right = {};
};

/// The columns that `join` would return. Throws whatever `join` would for these names and types.
std::vector<OutputColumn> join_columns(const Schema& left, const Schema& right,
                                       const JoinOptions& options);

}  // namespace rabbet
