#pragma once

// The plain answers that every path is compared with.

#include <string>
#include <utility>
#include <vector>

#include "rabbet/options.hpp"
#include "rabbet/table.hpp"
#include "tests/cpp/support/value.hpp"

namespace rabbet::test {

inline constexpr JoinKind every_kind[] = {JoinKind::inner,  JoinKind::left, JoinKind::right,
                                          JoinKind::full,   JoinKind::semi, JoinKind::anti,
                                          JoinKind::not_in, JoinKind::mark};

/// Whether a join of this kind returns right rows too.
inline bool pairs_rows(JoinKind how) { return how <= JoinKind::full; }

/// False if either is NULL.
bool holds(const Value& a, Comparison op, const Value& b);

/// A left row and a right row. Either may be `no_row`.
using RowPair = std::pair<RowId, RowId>;
using RowPairs = std::vector<RowPair>;

/// A nested-loop join. It reads the keys, `where` and `nulls_equal`, and answers for every kind.
class ReferenceJoin {
 public:
  /// Beyond `most_comparisons`, a `std::map` keeps the inner loop to rows that might be equal.
  ReferenceJoin(const Table& left, const Table& right, const JoinOptions& options,
                std::size_t most_comparisons = 200'000);

  /// In the order of `Order::left`. The right row is `no_row` for kinds that return none.
  RowPairs rows(JoinKind how) const;

  /// SQL's IN for each left row: 1, 0 or NULL.
  const Values& marks() const { return marks_; }

 private:
  std::size_t right_rows_;
  RowPairs matches_;
  Values marks_;
};

/// The first row of each key.
std::vector<RowId> reference_distinct(const Table& table, const std::vector<std::string>& on);

}  // namespace rabbet::test
