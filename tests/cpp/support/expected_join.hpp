#pragma once

#include <gtest/gtest.h>

#include <span>
#include <vector>

#include "rabbet/join.hpp"
#include "tests/cpp/support/reference.hpp"

namespace rabbet::test {

/// Reads a column of `with_row_numbers`. NULL becomes `no_row`.
std::vector<RowId> row_numbers(const Column& column);

/// These name the first difference, however long the lists are.
testing::AssertionResult same_rows(std::span<const RowId> actual, std::span<const RowId> expected);
testing::AssertionResult same_pairs(std::span<const RowId> left, std::span<const RowId> right,
                                    const RowPairs& expected, Order order);

/// The reference's answer for two tables, against which any number of runs can be checked.
class ExpectedJoin {
 public:
  ExpectedJoin(const Input& left, const Input& right, const JoinOptions& options);

  /// The inputs with row numbers added, by which a result's rows are recognised.
  const Input& left() const { return left_; }
  const Input& right() const { return right_; }

  void set_kind(JoinKind how) { rows_ = reference_.rows(how); }

  /// Runs each operation that offers this kind of join.
  void check(const JoinOptions& options) const;

  /// Checks the rows, their order, the columns' types and the values in them.
  void check_result(const Table& result, const JoinOptions& options) const;

 private:
  Value expected_value(const OutputColumn& column, RowPair rows) const;
  void check_values(const Column& actual, const OutputColumn& column, std::span<const RowId> left,
                    std::span<const RowId> right) const;
  void check_isin(const Array& mask) const;

  Input left_, right_;
  std::vector<Values> left_values_, right_values_;  ///< By column.
  ReferenceJoin reference_;
  RowPairs rows_;
};

}  // namespace rabbet::test
