#pragma once

#include <cstdint>

#include "core/operators.hpp"
#include "cpu/keys/reader.hpp"

namespace rabbet::cpu {

/// One value that blocks are compared with, unless it is NULL. It views its column's text.
class Bound {
 public:
  /// Takes a row of `reader`, whose domain the blocks must have too.
  Bound(const SimdTable& simd, const ColumnReader& reader, RowId row);

  bool is_null() const { return status_ == null_value; }

  /// Sets the marks where `value <op> bound` holds, which it does for no NULL.
  void mark(const Values& values, Comparison op, std::uint8_t* marks) const;

 private:
  void mark_by_last_word(const Values& values, Comparison op, std::uint8_t* marks) const;
  /// The sign of value - bound where their words are equal.
  int sign_of_tie() const { return three_way(status_ == below, status_ == above); }

  const SimdTable& simd_;
  Domain domain_;
  std::uint8_t status_;
  Word words_[most_words] = {};
  Text text_ = {};
};

/// As `Operators::mark_comparison`.
void mark_comparison(const Context& context, const Column& values, Comparison op,
                     const Array& bound, const Mask& out);

}  // namespace rabbet::cpu
