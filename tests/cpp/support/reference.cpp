#include "tests/cpp/support/reference.hpp"

#include <map>
#include <numeric>
#include <set>
#include <span>

namespace rabbet::test {
namespace {

enum class Truth { no, unknown, yes };

std::vector<Values> columns_of(const Table& table, const std::vector<std::string>& names) {
  std::vector<Values> columns;
  columns.reserve(names.size());
  for (const std::string& name : names) columns.push_back(values_of(table.column(name)));
  return columns;
}

/// The join's condition on a pair of rows.
struct Predicate {
  Predicate(const Table& left, const Table& right, const JoinOptions& join_options)
      : options(join_options),
        left_keys(columns_of(left, options.on.empty() ? options.left_on : options.on)),
        right_keys(columns_of(right, options.on.empty() ? options.right_on : options.on)) {
    for (const Condition& condition : options.where) {
      left_operands.push_back(values_of(left.column(condition.left)));
      right_operands.push_back(values_of(right.column(condition.right)));
    }
  }

  Truth operator()(RowId left, RowId right) const {
    for (std::size_t i = 0; i < options.where.size(); ++i) {
      if (!holds(left_operands[i][left], options.where[i].op, right_operands[i][right])) {
        return Truth::no;
      }
    }
    Truth truth = Truth::yes;
    for (std::size_t i = 0; i < left_keys.size(); ++i) {
      const Value& a = left_keys[i][left];
      const Value& b = right_keys[i][right];
      if (!options.nulls_equal && (a.is_null() || b.is_null())) {
        truth = Truth::unknown;
      } else if (a != b) {
        return Truth::no;
      }
    }
    return truth;
  }

  const JoinOptions& options;
  std::vector<Values> left_keys, right_keys, left_operands, right_operands;
};

/// Finds the right rows whose key does not definitely differ from a left row's.
class RightIndex {
 public:
  RightIndex(const Predicate& predicate, std::size_t rows) : predicate_(predicate) {
    for (RowId row = 0; row < rows; ++row)
      groups_[unknowns(predicate.right_keys, row)].push_back(row);
  }

  /// Calls `visit(rows, may_match)` for each group of them, the rows without NULLs first.
  template <class Visit>
  void search(RowId left, const Visit& visit) {
    for (const auto& [group, rows] : groups_) {
      const Columns ignored = group | unknowns(predicate_.left_keys, left);
      auto& index = indexes_[{group, ignored}];
      if (index.empty()) {
        for (const RowId row : rows) index[key(predicate_.right_keys, row, ignored)].push_back(row);
      }
      const auto found = index.find(key(predicate_.left_keys, left, ignored));
      if (found != index.end()) visit(found->second, ignored == 0);
    }
  }

 private:
  using Columns = unsigned;  // A bit for each key column.

  /// The first value stands apart, so that a key of one column needs no allocation.
  using Key = std::pair<Value, Values>;

  Columns unknowns(const std::vector<Values>& keys, RowId row) const {
    Columns columns = 0;
    for (std::size_t i = 0; i < keys.size(); ++i) columns |= Columns{keys[i][row].is_null()} << i;
    return predicate_.options.nulls_equal ? 0 : columns;
  }

  static Key key(const std::vector<Values>& keys, RowId row, Columns ignored) {
    Key key;
    for (std::size_t i = 0; i < keys.size(); ++i) {
      if ((ignored >> i & 1) == 0) (i == 0 ? key.first : key.second.emplace_back()) = keys[i][row];
    }
    return key;
  }

  const Predicate& predicate_;
  std::map<Columns, std::vector<RowId>> groups_;
  std::map<std::pair<Columns, Columns>, std::map<Key, std::vector<RowId>>> indexes_;
};

}  // namespace

bool holds(const Value& a, Comparison op, const Value& b) {
  if (a.is_null() || b.is_null()) return false;
  switch (op) {
    case Comparison::eq: return a == b;
    case Comparison::ne: return a != b;
    case Comparison::lt: return a < b;
    case Comparison::le: return a <= b;
    case Comparison::gt: return a > b;
    case Comparison::ge: return a >= b;
  }
  return false;
}

ReferenceJoin::ReferenceJoin(const Table& left, const Table& right, const JoinOptions& options,
                             std::size_t most_comparisons)
    : right_rows_(right.rows()), marks_(left.rows()) {
  const Predicate predicate(left, right, options);
  RightIndex index(predicate, right_rows_);
  std::vector<RowId> every_row(right_rows_);
  std::iota(every_row.begin(), every_row.end(), 0);

  for (RowId row = 0; row < marks_.size(); ++row) {
    Truth found = Truth::no;
    const auto inner_loop = [&](std::span<const RowId> others, bool may_match) {
      for (const RowId other : others) {
        if (!may_match && found != Truth::no) return;
        const Truth truth = predicate(row, other);
        if (truth == Truth::yes) matches_.emplace_back(row, other);
        found = std::max(found, truth);
      }
    };
    if (marks_.size() * right_rows_ <= most_comparisons) {
      inner_loop(every_row, true);
    } else {
      index.search(row, inner_loop);
    }
    marks_[row] = found == Truth::unknown ? null : Value(found == Truth::yes);
  }
}

RowPairs ReferenceJoin::rows(JoinKind how) const {
  using enum JoinKind;
  RowPairs rows;
  std::vector<bool> right_matched(right_rows_);
  auto match = matches_.begin();
  for (RowId row = 0; row < marks_.size(); ++row) {
    const bool matched = marks_[row] == 1;
    for (; match != matches_.end() && match->first == row; ++match) {
      if (pairs_rows(how)) rows.push_back(*match);
      right_matched[match->second] = true;
    }
    const bool alone = how == mark || (how == semi && matched) ||
                       (how == not_in && marks_[row] == 0) ||
                       ((how == left || how == full || how == anti) && !matched);
    if (alone) rows.emplace_back(row, no_row);
  }
  for (RowId row = 0; row < right_rows_; ++row) {
    if ((how == right || how == full) && !right_matched[row]) rows.emplace_back(no_row, row);
  }
  return rows;
}

std::vector<RowId> reference_distinct(const Table& table, const std::vector<std::string>& on) {
  std::vector<Values> keys = rows_of(table, on);
  std::set<Values> seen;
  std::vector<RowId> firsts;
  for (RowId row = 0; row < keys.size(); ++row) {
    if (seen.insert(std::move(keys[row])).second) firsts.push_back(row);
  }
  return firsts;
}

}  // namespace rabbet::test
