#include "tests/cpp/support/value.hpp"

#include <cmath>
#include <cstring>
#include <iomanip>
#include <ostream>

#include "kernels/bits.hpp"

namespace rabbet::test {
namespace {

std::weak_ordering order_reals(double a, double b) {
  if (std::isnan(a) || std::isnan(b)) return std::isnan(a) <=> std::isnan(b);
  return (a > b) <=> (a < b);
}

std::weak_ordering order_mixed(Int128 a, double b) {
  // Rounding keeps any strict order, and a float that an integer rounds to is itself whole.
  const auto rounded = order_reals(static_cast<double>(a), b);
  return std::is_neq(rounded) ? rounded : a <=> static_cast<Int128>(b);
}

/// The value of an integer array, or the code of a dictionary array.
Int128 integer_at(const Array& array, std::size_t row) {
  const std::size_t width = array.type->width;
  const bool is_signed = std::strchr("CSIL", array.type->format[0]) == nullptr;
  const auto* bytes =
      static_cast<const signed char*>(array.buffers[1]) + (array.offset + row) * width;
  Int128 value = is_signed && bytes[width - 1] < 0 ? -1 : 0;
  std::memcpy(&value, bytes, width);
  return value;
}

}  // namespace

double Value::real() const {
  return held_.index() == 1 ? static_cast<double>(integer()) : std::get<double>(held_);
}

std::weak_ordering operator<=>(const Value& a, const Value& b) {
  if (a.is_null() || b.is_null()) return a.is_null() <=> b.is_null();
  const auto* a_integer = std::get_if<Int128>(&a.held_);
  const auto* b_integer = std::get_if<Int128>(&b.held_);
  if (a_integer && b_integer) return *a_integer <=> *b_integer;
  if (a_integer) return order_mixed(*a_integer, b.real());
  if (b_integer) return 0 <=> order_mixed(*b_integer, a.real());
  if (std::holds_alternative<double>(a.held_)) return order_reals(a.real(), b.real());
  return a.bytes() <=> b.bytes();
}

std::ostream& operator<<(std::ostream& out, const Value& value) {
  if (value.is_null()) return out << "NULL";
  if (const auto* real = std::get_if<double>(&value.held_)) return out << *real;
  if (const auto* bytes = std::get_if<std::string>(&value.held_)) {
    return out << std::quoted(bytes->substr(0, 80));
  }
  const Int128 integer = value.integer();
  return integer < 0 ? out << static_cast<std::int64_t>(integer)
                     : out << static_cast<std::uint64_t>(integer);
}

Value value_at(const Array& array, std::size_t row) {
  if (array.is_null(row)) return null;
  const std::size_t at = array.offset + row;
  const Type& type = *array.type;
  if (type.id == TypeId::boolean) return get_bit(array.buffers[1], at);
  if (type.id == TypeId::float32) return static_cast<double>(load<float>(array.buffers[1], at));
  if (type.id == TypeId::float64) return load<double>(array.buffers[1], at);
  if (type.id == TypeId::dictionary) return value_at(array.children[0], integer_at(array, row));
  if (type.layout == Layout::fixed && type.id != TypeId::fixed_binary) {
    return Value(integer_at(array, row));
  }
  return std::string(array.bytes(row));
}

Values values_of(const Column& column) {
  Values values;
  values.reserve(column.rows());
  for (const Array& chunk : column.chunks) {
    for (std::size_t row = 0; row < chunk.length; ++row) values.push_back(value_at(chunk, row));
  }
  return values;
}

std::vector<Values> rows_of(const Table& table, const std::vector<std::string>& names) {
  std::vector<Values> rows(table.rows());
  for (const std::string& name : names) {
    Values values = values_of(table.column(name));
    for (std::size_t row = 0; row < rows.size(); ++row) rows[row].push_back(std::move(values[row]));
  }
  return rows;
}

std::vector<Values> rows_of(const Table& table) { return rows_of(table, names_of(table)); }

std::vector<std::string> names_of(const Table& table) {
  std::vector<std::string> names;
  for (const Field& field : table.schema.fields) names.push_back(field.name);
  return names;
}

}  // namespace rabbet::test
