#pragma once

#include <cstdint>
#include <span>

#include "core/operators.hpp"
#include "cpu/keys/reader.hpp"

namespace rabbet::cpu {

/// One value that blocks are compared with, unless it is NULL. It views its column's text.
class Bound {
 public:
  /// Takes a row of `reader`, whose domain the blocks must have too.
  Bound(const SimdTable& simd, const ColumnReader& reader, RowId row);

  Bound(const SimdTable& simd, Text text)
      : simd_(simd), domain_{.kind = Domain::Kind::text, .words = 0}, status_(exact), text_(text) {}

  bool is_null() const { return status_ == null_value; }

  /// Sets the marks where `value <op> bound` holds, which it does for no NULL.
  void mark(const Values& values, Comparison op, std::uint8_t* marks) const;

 private:
  void mark_texts(const Values& values, Comparison op, std::uint8_t* marks) const;
  void mark_by_last_word(const Values& values, Comparison op, std::uint8_t* marks) const;
  /// The sign of value - bound where their words are equal.
  int sign_of_tie() const { return three_way(status_ == below, status_ == above); }

  const SimdTable& simd_;
  Domain domain_;
  std::uint8_t status_;
  Word words_[most_words] = {};
  Text text_ = {};
};

/// Compares long stretches of a column with a bound, and a small dictionary's values only once for
/// each. It views the column. Any number of threads may use one at once.
class ColumnScanner {
 public:
  ColumnScanner(const SimdTable& simd, const Column& column)
      : simd_(simd), column_(column), reader_(column, simd), locator_(column.chunks) {}

  const ColumnReader& reader() const { return reader_; }
  bool coded() const { return column_.type->layout == Layout::dictionary; }

  /// As `Bound::mark`, for the rows from `first`.
  void mark(const Context& context, const Bound& bound, Comparison op, std::size_t first,
            std::span<std::uint8_t> marks) const;

 private:
  void mark_codes(const Context& context, const Bound& bound, Comparison op, const Array& array,
                  std::uint8_t* marks) const;

  const SimdTable& simd_;
  const Column& column_;
  ColumnReader reader_;
  ChunkLocator locator_;
};

/// As `Operators::mark_comparison`.
void mark_comparison(const Context& context, const Column& values, Comparison op,
                     const Array& bound, const Mask& out);

}  // namespace rabbet::cpu
