#include "tests/cpp/support/expected_join.hpp"

#include <algorithm>

#include "exec/index.hpp"
#include "kernels/bits.hpp"
#include "rabbet/device.hpp"
#include "tests/cpp/support/arrays.hpp"
#include "tests/cpp/support/places.hpp"

namespace rabbet::test {
namespace {

/// Long results have about this many values of each column read. Their rows are all checked.
constexpr std::size_t values_per_column = 1500;

std::vector<Values> all_columns(const Table& table) {
  std::vector<Values> columns(table.schema.fields.size());
  for (std::size_t i = 0; i < columns.size(); ++i) columns[i] = values_of(table.column(i));
  return columns;
}

template <class T>
testing::AssertionResult same_items(std::span<const T> actual, std::span<const T> expected) {
  const auto [got, wanted] = std::ranges::mismatch(actual, expected);
  if (got == actual.end() && wanted == expected.end()) return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << actual.size() << " rows where " << expected.size() << " were expected; at "
         << got - actual.begin() << " is "
         << (got == actual.end() ? "nothing" : testing::PrintToString(*got)) << " instead of "
         << (wanted == expected.end() ? "nothing" : testing::PrintToString(*wanted));
}

/// Summed over the pairs, this compares them in any order without sorting.
std::uint64_t scramble(RowId left, RowId right) {
  std::uint64_t bits = (std::uint64_t{left} << 32 | right) + 1;
  for (int round = 0; round < 2; ++round) bits = (bits ^ bits >> 31) * 0xd1342543de82ef95;
  return bits ^ bits >> 31;
}

/// An index stays one.
Input numbered(const Input& input, const std::string& name) {
  const Table table = with_row_numbers(input.table(), name);
  if (input.index() == nullptr) return table;
  return Index(table, input.index()->on, {input.index()->kind()});
}

Order promised_order(const JoinOptions& options) {
  return pairs_rows(options.how) ? options.order : Order::left;
}

}  // namespace

std::vector<RowId> row_numbers(const Column& column) {
  std::vector<RowId> rows;
  rows.reserve(column.rows());
  for (const Array& chunk : column.chunks) {
    const std::size_t first = rows.size();
    rows.insert(rows.end(), chunk.values<RowId>().begin(), chunk.values<RowId>().end());
    const void* validity = chunk.buffers[0];
    for (std::size_t row = 0; validity != nullptr && row < chunk.length; ++row) {
      rows[first + row] |= RowId{get_bit(validity, chunk.offset + row)} - 1;
    }
  }
  return rows;
}

testing::AssertionResult same_rows(std::span<const RowId> actual, std::span<const RowId> expected) {
  return same_items(actual, expected);
}

testing::AssertionResult same_pairs(std::span<const RowId> left, std::span<const RowId> right,
                                    const RowPairs& expected, Order order) {
  if (!right.empty() && right.size() != left.size()) {
    return testing::AssertionFailure()
           << left.size() << " left rows and " << right.size() << " right";
  }
  const auto pair_at = [&](std::size_t i) {
    return RowPair(left[i], right.empty() ? no_row : right[i]);
  };
  if (left.size() == expected.size()) {
    std::uint64_t difference = 0;
    for (std::size_t i = 0; i < left.size(); ++i) {
      const RowPair pair = pair_at(i);
      if (pair == expected[i]) continue;
      difference += order == Order::left ? 1
                                         : scramble(pair.first, pair.second) -
                                               scramble(expected[i].first, expected[i].second);
    }
    if (difference == 0) return testing::AssertionSuccess();
  }
  RowPairs actual(left.size());
  for (std::size_t i = 0; i < left.size(); ++i) actual[i] = pair_at(i);
  if (order == Order::any) std::ranges::sort(actual);
  return same_items<RowPair>(actual, expected);
}

ExpectedJoin::ExpectedJoin(const Input& left, const Input& right, const JoinOptions& options)
    : left_(numbered(left, "left_row")),
      right_(numbered(right, "right_row")),
      left_values_(all_columns(left.table())),
      right_values_(all_columns(right.table())),
      reference_(left.table(), right.table(), options),
      rows_(reference_.rows(options.how)) {}

void ExpectedJoin::check(const JoinOptions& options) const {
  const auto placed = [&](const Input& side) {
    return side.index() != nullptr ? side : Input(place(side.table(), options.hints));
  };
  const Input left = placed(left_), right = placed(right_);
  SCOPED_TRACE(describe_place(left.table()) + " and " + describe_place(right.table()));
  const Location home = location_of(left.table());
  const Table result = join(left, right, options);
  if (result.rows() > 0) {
    EXPECT_EQ(location_of(result), home);
  }
  check_result(copy_to(Location::host, result), options);
  EXPECT_EQ(join_size(left, right, options), rows_.size()) << "join_size";
  if (options.how == JoinKind::mark) return;
  const JoinIndices indices = join_indices(left, right, options);
  EXPECT_EQ(indices.left.location(), home);
  EXPECT_EQ(indices.right.size(), pairs_rows(options.how) ? indices.left.size() : 0);
  EXPECT_TRUE(same_pairs(copy_to(Location::host, indices.left),
                         copy_to(Location::host, indices.right), rows_, promised_order(options)))
      << "join_indices";
  if (options.how == JoinKind::semi)
    check_isin(copy_to(Location::host, isin(left, right, options)));
}

void ExpectedJoin::check_result(const Table& result, const JoinOptions& options) const {
  const std::vector<RowId> left = row_numbers(result.column("left_row"));
  std::vector<RowId> right;
  if (pairs_rows(options.how)) right = row_numbers(result.column("right_row"));
  ASSERT_TRUE(same_pairs(left, right, rows_, promised_order(options))) << "join";

  const auto columns = join_columns(left_.table().schema, right_.table().schema, options);
  ASSERT_EQ(result.schema.fields.size(), columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    ASSERT_EQ(result.schema.fields[i].name, columns[i].field.name);
    if (!columns[i].field.name.ends_with("_row")) {
      check_values(result.column(i), columns[i], left, right);
    }
  }
}

Value ExpectedJoin::expected_value(const OutputColumn& column, RowPair rows) const {
  const auto [left, right] = rows;
  if (column.left && left != no_row) return left_values_[*column.left][left];
  if (column.right && right != no_row) return right_values_[*column.right][right];
  return column.left || column.right ? null : reference_.marks()[left];
}

void ExpectedJoin::check_values(const Column& actual, const OutputColumn& column,
                                std::span<const RowId> left, std::span<const RowId> right) const {
  const bool is_mark = !column.left && !column.right;
  const std::size_t step = is_mark ? 1 : left.size() / values_per_column | 1;
  std::size_t first = 0;
  for (const Array& chunk : actual.chunks) {
    ASSERT_TRUE(same_type(*chunk.type, *column.field.type)) << column.field.name;
    for (std::size_t row = 0; row < chunk.length; row += step) {
      const RowPair rows(left[first + row], right.empty() ? no_row : right[first + row]);
      const Value value = value_at(chunk, row);
      if (value == expected_value(column, rows)) continue;
      FAIL() << column.field.name << " is " << value << " instead of "
             << expected_value(column, rows) << " for rows " << testing::PrintToString(rows);
    }
    first += chunk.length;
  }
  EXPECT_EQ(first, left.size()) << column.field.name;
}

void ExpectedJoin::check_isin(const Array& mask) const {
  ASSERT_EQ(mask.length, left_.table().rows());
  std::vector<RowId> kept;
  for (RowId row = 0; row < mask.length; ++row) {
    if (mask.is_null(row)) FAIL() << "isin gave NULL for row " << row;
    if (get_bit(mask.buffers[1], mask.offset + row)) kept.push_back(row);
  }
  EXPECT_TRUE(same_pairs(kept, {}, rows_, Order::left)) << "isin";
}

}  // namespace rabbet::test
