#pragma once

// Telling the values of dictionaries apart. Values are equal if their bytes are, so that a payload
// comes back exactly as it went in.

#include <cstddef>
#include <string_view>

#include "core/context.hpp"
#include "rabbet/table.hpp"

namespace rabbet::cpu {

/// Whether two arrays of one type are known to hold the same values. Nested values are not
/// compared, so those must lie in the same memory.
bool same_values(const Array& a, const Array& b);

/// Numbers the different values of some arrays, in the order first seen. NULL is one value. Every
/// nested value counts as new.
class ValueSet {
 public:
  explicit ValueSet(const Context& context);

  /// The number of each row's value. The array must outlive the set.
  Buffer<RowId> add(const Array& values);

  /// For each number, the first row that had it, counting through all the arrays added.
  Buffer<RowId> first_rows() const { return first_rows_.slice(0, size_); }

  /// `no_row` if no value was NULL.
  RowId null_number() const { return null_number_; }

 private:
  struct Slot {
    std::uint32_t hash;
    RowId number;  ///< `no_row` in a free slot.
  };

  RowId find_or_add(std::string_view value);
  RowId add_new(std::string_view value);
  void reserve(std::size_t capacity);

  const Context& context_;
  Buffer<Slot> slots_;
  Buffer<std::string_view> values_;
  Buffer<RowId> first_rows_;
  std::size_t size_ = 0, rows_ = 0;
  RowId null_number_ = no_row;
};

}  // namespace rabbet::cpu
