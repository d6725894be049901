#pragma once

// Plain values, which the references work on whatever the Arrow type.

#include <compare>
#include <concepts>
#include <iosfwd>
#include <string>
#include <variant>
#include <vector>

#include "kernels/portable.hpp"
#include "rabbet/table.hpp"

namespace rabbet::test {

/// NULL, an integer, a float or bytes. Booleans, times and decimals are their stored integers.
class Value {
 public:
  Value() = default;
  template <std::integral T>
  Value(T integer) : held_(Int128{integer}) {}
  explicit Value(Int128 integer) : held_(integer) {}
  Value(double real) : held_(real) {}
  Value(std::string bytes) : held_(std::move(bytes)) {}
  Value(const char* text) : held_(std::string(text)) {}

  bool is_null() const { return held_.index() == 0; }
  Int128 integer() const { return std::get<Int128>(held_); }
  double real() const;  ///< Rounds an integer.
  const std::string& bytes() const { return std::get<std::string>(held_); }

  /// Exact across integers and floats. NaN is one value above every number, and NULL is last.
  friend std::weak_ordering operator<=>(const Value& a, const Value& b);
  friend bool operator==(const Value& a, const Value& b) { return std::is_eq(a <=> b); }
  friend std::ostream& operator<<(std::ostream& out, const Value& value);

 private:
  std::variant<std::monostate, Int128, double, std::string> held_;
};

inline const Value null;

using Values = std::vector<Value>;

/// Reads an array of any flat type but float16, intervals and 256-bit decimals.
Value value_at(const Array& array, std::size_t row);
Values values_of(const Column& column);

/// Each row's values in the named columns.
std::vector<Values> rows_of(const Table& table, const std::vector<std::string>& names);
std::vector<Values> rows_of(const Table& table);

std::vector<std::string> names_of(const Table& table);

}  // namespace rabbet::test
