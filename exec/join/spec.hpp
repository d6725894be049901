#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "kernels/comparison.hpp"
#include "planner/statistics.hpp"
#include "rabbet/join.hpp"

namespace rabbet {

class WhereSearch;

struct BoundCondition {
  Sides<std::size_t> column;
  Comparison op;

  /// As written with this side's column last.
  Comparison op_against(Side side) const { return side == Side::right ? op : mirrored(op); }
};

/// A join's options, checked against the schemas, with positions for names.
struct JoinSpec {
  JoinKind kind = JoinKind::inner;
  Sides<std::vector<std::size_t>> keys;
  std::vector<BoundCondition> conditions;
  bool nulls_equal = false;
  bool ordered = false;
  std::vector<OutputColumn> outputs;
  bool may_partition = false;  ///< Whether the caller can run a plan that asks for partitions.
  bool may_split = true;       ///< Whether it can start again in parts, once it reaches the limit.
};

enum class JoinOutput : std::uint8_t {
  table,
  rows,  ///< No columns, and unnamed keys pair up by position.
};

/// Throws for whatever is wrong with the names and types, before any work.
JoinSpec bind_join(const Schema& left, const Schema& right, const JoinOptions& options,
                   JoinOutput output);

Schema output_schema(const JoinSpec& spec);

/// Renumbers the spec to the columns that it uses of one side, and returns their old positions.
std::vector<std::size_t> drop_unused_columns(JoinSpec& spec, Side side);

/// Makes each `==` condition a key. Under `nulls_equal` it stays a condition too, to reject NULLs.
void promote_equalities(JoinSpec& spec);

/// Whether a NULL key makes a match unknown rather than false.
inline bool is_three_valued(const JoinSpec& spec) {
  return (spec.kind == JoinKind::not_in || spec.kind == JoinKind::mark) && !spec.nulls_equal;
}

/// A join's inputs, holding only the columns that its spec uses.
struct JoinJob {
  JoinSpec spec;
  Sides<Table> tables;
  std::shared_ptr<WhereSearch> search = {};  ///< Comes with the table, if that has a hot key.

  static JoinJob of(JoinSpec spec, const Table& left, const Table& right);

  Table keys(Side side) const { return tables[side].select(spec.keys[side]); }
};

/// The keys and conditions, as a plan shows them.
std::string describe_keys(const JoinJob& job);

}  // namespace rabbet
