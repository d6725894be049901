#pragma once

// The rules that relate types to each other.

#include "rabbet/error.hpp"
#include "rabbet/type.hpp"

namespace rabbet {

/// The rows asked for pass what one array of their type can address. Ask for fewer at a time.
struct ChunkTooLarge : OverflowError {
  using OverflowError::OverflowError;
};

/// The type of the values, behind any dictionary or run-end encoding.
const Type& value_type(const Type& type);

// These look at the type itself, not behind its encoding.
bool is_signed_integer(const Type& type);
bool is_unsigned_integer(const Type& type);
bool is_floating(const Type& type);
bool is_text(const Type& type);    ///< A string in any layout.
bool is_binary(const Type& type);  ///< Binary in any layout, fixed-size included.

/// Whether this is a dictionary or run-end form of other values, and not an extension type.
bool is_encoded(const Type& type);

/// The most digits that a decimal of `width` bytes holds; 0 if there is no such decimal.
constexpr int decimal_digits(int width) {
  return width == 4 ? 9 : width == 8 ? 18 : width == 16 ? 38 : width == 32 ? 76 : 0;
}

/// Whether values of this type can be keys. Nested types cannot.
bool is_key_type(const Type& type);

/// Throws a `TypeError` that names the column unless it can be a key.
void check_key(const Field& field);

/// Throws a `TypeError` that names both columns unless their values can be compared.
void check_comparable(const Field& left, const Field& right);

/// Throws a `TypeError` that names the column unless its values have an order.
void check_orderable(const Field& field);

/// A type that holds every value of two comparable columns exactly: the left's, where that will do.
/// Throws a `TypeError` that names both if there is none. The left's encoding is kept, with codes
/// or run ends of at least 32 bits. `uint64` and a signed integer give `decimal(20, 0)`.
TypePtr common_type(const Field& left, const Field& right);

}  // namespace rabbet
