#include "core/types.hpp"

#include <algorithm>
#include <string>

#include "core/text.hpp"

namespace rabbet {
namespace {

/// Values of one family can be compared, but for floats against decimals.
enum class Family { null, boolean, number, text, binary, naive, zoned, time, span, interval, none };

bool is_integer(const Type& type) { return is_signed_integer(type) || is_unsigned_integer(type); }

Family family_of(const Type& type) {
  if (is_integer(type) || is_floating(type)) return Family::number;
  if (is_text(type)) return Family::text;
  if (is_binary(type)) return Family::binary;
  switch (type.id) {
    case TypeId::null: return Family::null;
    case TypeId::boolean: return Family::boolean;
    case TypeId::decimal: return Family::number;
    case TypeId::date:
    case TypeId::timestamp: return type.zone.empty() ? Family::naive : Family::zoned;
    case TypeId::time: return Family::time;
    case TypeId::duration: return Family::span;
    case TypeId::interval: return Family::interval;
    default: return Family::none;
  }
}

/// Looks through encodings as far as an extension type.
const TypePtr& decoded(const TypePtr& type) {
  return is_encoded(*type) ? decoded(type->children.back().type) : type;
}

std::string describe(const Field& field) {
  return quote(field.name) + " (" + to_string(*field.type) + ")";
}

std::string describe(const Field& left, const Field& right) {
  return "left " + describe(left) + " with right " + describe(right);
}

/// What the caller can do about two types that cannot be compared; null if they can.
const char* obstacle(const Type& a, const Type& b) {
  if (a.id == TypeId::null || b.id == TypeId::null) return nullptr;
  if (!a.extension.empty() || !b.extension.empty()) {
    return same_type(a, b) ? nullptr : "an extension type compares only with itself";
  }
  const Family x = family_of(a), y = family_of(b);
  if (std::min(x, y) == Family::naive && std::max(x, y) == Family::zoned) {
    return "only one side has a time zone; give the other one, or remove it";
  }
  const bool inexact =
      (is_floating(a) && b.id == TypeId::decimal) || (is_floating(b) && a.id == TypeId::decimal);
  if (x != y || inexact || (x == Family::interval && a.format != b.format)) return "cast one side";
  return nullptr;
}

/// An integer counts as the narrowest decimal that holds it.
TypePtr common_decimal(const TypePtr& left, const TypePtr& right) {
  int whole = -(1 << 30), scale = whole, width = 4;
  for (const Type* type : {left.get(), right.get()}) {
    constexpr int integer_digits[] = {0, 3, 5, 0, 10, 0, 0, 0, 19};
    const bool decimal = type->id == TypeId::decimal;
    whole = std::max(whole, decimal ? type->precision - type->scale
                                    : integer_digits[type->width] + (type->id == TypeId::uint64));
    scale = std::max(scale, type->scale);
    if (decimal) width = std::max(width, type->width);
  }
  const int precision = whole + scale;
  if (left->precision == precision && left->scale == scale) return left;
  if (precision > decimal_digits(32)) return nullptr;
  while (precision > decimal_digits(width)) width *= 2;
  std::string format = "d:";
  format.append(std::to_string(precision)).append(",").append(std::to_string(scale));
  if (width != 16) format.append(",").append(std::to_string(8 * width));
  return make_type(format);
}

TypePtr common_number(const TypePtr& left, const TypePtr& right) {
  if (left->id == TypeId::decimal || right->id == TypeId::decimal) {
    return common_decimal(left, right);
  }
  if (is_floating(*left) || is_floating(*right)) {
    // A float holds every integer of half its width.
    const auto needed = [](const Type& type) {
      return is_floating(type) ? type.width : std::max(4, 2 * type.width);
    };
    const int width = std::max(needed(*left), needed(*right));
    return width == 4 ? type_of<float>() : width == 8 ? type_of<double>() : nullptr;
  }
  if (is_signed_integer(*left) == is_signed_integer(*right)) {
    return left->width >= right->width ? left : right;
  }
  const auto needed = [](const Type& type) { return type.width << is_unsigned_integer(type); };
  switch (std::max(needed(*left), needed(*right))) {
    case 2: return type_of<std::int16_t>();
    case 4: return type_of<std::int32_t>();
    case 8: return type_of<std::int64_t>();
    default: return common_decimal(left, right);
  }
}

TypePtr common_bytes(const TypePtr& left, const TypePtr& right) {
  if (left->layout == Layout::fixed) return right->layout == Layout::fixed ? make_type("z") : right;
  const bool both_have_offsets = left->layout == Layout::bytes && right->layout == Layout::bytes;
  return both_have_offsets && right->width > left->width ? right : left;
}

TypePtr common_temporal(const TypePtr& left, const TypePtr& right) {
  const TypePtr& finer = right->tick_ns < left->tick_ns ? right : left;
  if (left->id != TypeId::timestamp && right->id != TypeId::timestamp) return finer;
  // The only date that is finer than a timestamp counts milliseconds.
  const char unit = finer->id == TypeId::timestamp ? finer->format[2] : 'm';
  return make_type(std::string("ts") + unit + ":" + left->zone);
}

TypePtr common_values(const TypePtr& left, const TypePtr& right) {
  if (right->id == TypeId::null || same_type(*left, *right)) return left;
  switch (family_of(*left)) {
    case Family::null: return right;
    case Family::number: return common_number(left, right);
    case Family::text:
    case Family::binary: return common_bytes(left, right);
    default: return common_temporal(left, right);
  }
}

/// `values` in the left's encoding.
TypePtr encoded_like(const Type& left, const Type& right, TypePtr values) {
  if (left.id == TypeId::dictionary) {
    const TypePtr codes = left.width < 4 ? type_of<std::int32_t>() : make_type(left.format);
    return dictionary_type(codes, std::move(values), left.ordered && right.ordered);
  }
  auto children = left.children;
  if (children[0].type->width < 4) children[0].type = type_of<std::int32_t>();
  children[1].type = std::move(values);
  return make_type("+r", std::move(children));
}

}  // namespace

const Type& value_type(const Type& type) {
  const bool encoded = type.id == TypeId::dictionary || type.id == TypeId::run_end;
  return encoded ? value_type(*type.children.back().type) : type;
}

bool is_encoded(const Type& type) {
  return (type.id == TypeId::dictionary || type.id == TypeId::run_end) && type.extension.empty();
}

bool is_signed_integer(const Type& type) {
  return type.id >= TypeId::int8 && type.id <= TypeId::int64;
}

bool is_unsigned_integer(const Type& type) {
  return type.id >= TypeId::uint8 && type.id <= TypeId::uint64;
}

bool is_floating(const Type& type) {
  return type.id >= TypeId::float16 && type.id <= TypeId::float64;
}

bool is_text(const Type& type) {
  return type.id >= TypeId::string && type.id <= TypeId::string_view;
}

bool is_binary(const Type& type) {
  return type.id >= TypeId::binary && type.id <= TypeId::fixed_binary;
}

bool is_key_type(const Type& type) { return family_of(value_type(type)) != Family::none; }

void check_key(const Field& field) {
  if (is_key_type(*field.type)) return;
  throw TypeError("column " + describe(field) + " cannot be a key, because its type is nested");
}

void check_comparable(const Field& left, const Field& right) {
  const char* advice = is_key_type(*left.type) && is_key_type(*right.type)
                           ? obstacle(*decoded(left.type), *decoded(right.type))
                           : "a nested type cannot be a key";
  if (advice) throw TypeError("cannot compare " + describe(left, right) + "; " + advice);
}

void check_orderable(const Field& field) {
  const Family family = family_of(value_type(*field.type));
  if (family != Family::interval && family != Family::none) return;
  throw TypeError("the values of column " + describe(field) + " have no order");
}

TypePtr common_type(const Field& left, const Field& right) {
  const Type &a = *left.type, &b = *right.type;
  if (b.id == TypeId::null || (a.id != TypeId::dictionary && same_type(a, b))) return left.type;
  if (a.id == TypeId::null) return right.type;
  check_comparable(left, right);
  TypePtr values = common_values(decoded(left.type), decoded(right.type));
  if (!values) {
    throw TypeError("cannot merge " + describe(left, right) +
                    ", because no type holds the values of both exactly; cast one side");
  }
  return is_encoded(a) ? encoded_like(a, b, std::move(values)) : values;
}

}  // namespace rabbet
