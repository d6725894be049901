#include "rabbet/type.hpp"

#include <algorithm>
#include <charconv>

#include "core/text.hpp"
#include "core/types.hpp"
#include "rabbet/error.hpp"

namespace rabbet {
namespace {

constexpr std::int64_t us = 1000, ms = 1000 * us, second = 1000 * ms, day = 86400 * second;
constexpr int any_count = -1;

/// A format that ends in a colon takes parameters.
struct Form {
  std::string_view format, name;
  TypeId id;
  Layout layout;
  int width = 0;
  std::int64_t tick_ns = 0;
  int children = 0;
};

constexpr Form forms[] = {
    {"l", "int64", TypeId::int64, Layout::fixed, 8},
    {"i", "int32", TypeId::int32, Layout::fixed, 4},
    {"s", "int16", TypeId::int16, Layout::fixed, 2},
    {"c", "int8", TypeId::int8, Layout::fixed, 1},
    {"L", "uint64", TypeId::uint64, Layout::fixed, 8},
    {"I", "uint32", TypeId::uint32, Layout::fixed, 4},
    {"S", "uint16", TypeId::uint16, Layout::fixed, 2},
    {"C", "uint8", TypeId::uint8, Layout::fixed, 1},
    {"g", "float64", TypeId::float64, Layout::fixed, 8},
    {"f", "float32", TypeId::float32, Layout::fixed, 4},
    {"e", "float16", TypeId::float16, Layout::fixed, 2},
    {"n", "null", TypeId::null, Layout::null},
    {"b", "boolean", TypeId::boolean, Layout::bits},
    {"u", "string", TypeId::string, Layout::bytes, 4},
    {"U", "large_string", TypeId::large_string, Layout::bytes, 8},
    {"vu", "string_view", TypeId::string_view, Layout::view, 16},
    {"z", "binary", TypeId::binary, Layout::bytes, 4},
    {"Z", "large_binary", TypeId::large_binary, Layout::bytes, 8},
    {"vz", "binary_view", TypeId::binary_view, Layout::view, 16},
    {"w:", "fixed_binary", TypeId::fixed_binary, Layout::fixed},
    {"d:", "decimal", TypeId::decimal, Layout::fixed, 16},
    {"tdD", "date32", TypeId::date, Layout::fixed, 4, day},
    {"tdm", "date64", TypeId::date, Layout::fixed, 8, ms},
    {"tts", "time[s]", TypeId::time, Layout::fixed, 4, second},
    {"ttm", "time[ms]", TypeId::time, Layout::fixed, 4, ms},
    {"ttu", "time[us]", TypeId::time, Layout::fixed, 8, us},
    {"ttn", "time[ns]", TypeId::time, Layout::fixed, 8, 1},
    {"tss:", "timestamp[s]", TypeId::timestamp, Layout::fixed, 8, second},
    {"tsm:", "timestamp[ms]", TypeId::timestamp, Layout::fixed, 8, ms},
    {"tsu:", "timestamp[us]", TypeId::timestamp, Layout::fixed, 8, us},
    {"tsn:", "timestamp[ns]", TypeId::timestamp, Layout::fixed, 8, 1},
    {"tDs", "duration[s]", TypeId::duration, Layout::fixed, 8, second},
    {"tDm", "duration[ms]", TypeId::duration, Layout::fixed, 8, ms},
    {"tDu", "duration[us]", TypeId::duration, Layout::fixed, 8, us},
    {"tDn", "duration[ns]", TypeId::duration, Layout::fixed, 8, 1},
    {"tiM", "interval[months]", TypeId::interval, Layout::fixed, 4},
    {"tiD", "interval[days, ms]", TypeId::interval, Layout::fixed, 8},
    {"tin", "interval[months, days, ns]", TypeId::interval, Layout::fixed, 16},
    {"+s", "struct", TypeId::structure, Layout::structure, 0, 0, any_count},
    {"+l", "list", TypeId::list, Layout::list, 4, 0, 1},
    {"+L", "large_list", TypeId::large_list, Layout::list, 8, 0, 1},
    {"+vl", "list_view", TypeId::list_view, Layout::list_view, 4, 0, 1},
    {"+vL", "large_list_view", TypeId::large_list_view, Layout::list_view, 8, 0, 1},
    {"+w:", "fixed_list", TypeId::fixed_list, Layout::fixed_list, 0, 0, 1},
    {"+m", "map", TypeId::map, Layout::list, 4, 0, 1},
    {"+us:", "sparse_union", TypeId::sparse_union, Layout::sparse_union, 0, 0, any_count},
    {"+ud:", "dense_union", TypeId::dense_union, Layout::dense_union, 0, 0, any_count},
    {"+r", "run_end", TypeId::run_end, Layout::run_end, 0, 0, 2},
};

[[noreturn]] void throw_unknown(std::string_view format) {
  throw TypeError("the Arrow format " + quote(format) + " is not known");
}

const Form& form_of(std::string_view format) {
  const std::size_t colon = format.find(':');
  const auto head = colon == format.npos ? format : format.substr(0, colon + 1);
  for (const Form& form : forms) {
    if (form.format == head) return form;
  }
  throw_unknown(format);
}

/// The comma-separated integers after a format's colon.
std::vector<int> parameters(std::string_view format) {
  std::vector<int> numbers;
  const char* end = format.data() + format.size();
  for (const char* at = format.data() + format.find(':') + 1; at != end;) {
    if (!numbers.empty() && *at++ != ',') throw_unknown(format);
    const auto [next, error] = std::from_chars(at, end, numbers.emplace_back());
    if (error != std::errc{}) throw_unknown(format);
    at = next;
  }
  return numbers;
}

void parse_decimal(Type& type) {
  constexpr int widest_scale = 1 << 16;
  const auto numbers = parameters(type.format);
  if (numbers.size() != 2 && numbers.size() != 3) throw_unknown(type.format);
  const int bits = numbers.size() == 3 ? numbers[2] : 128;
  type.precision = numbers[0];
  type.scale = numbers[1];
  type.width = bits / 8;
  if (bits % 8 != 0 || type.precision < 1 || type.precision > decimal_digits(type.width) ||
      type.scale < -widest_scale || type.scale > widest_scale) {
    throw_unknown(type.format);
  }
}

void parse_parameters(Type& type) {
  if (type.id == TypeId::decimal) {
    parse_decimal(type);
  } else if (type.id == TypeId::timestamp) {
    type.zone = type.format.substr(4);
  } else if (type.id == TypeId::fixed_binary || type.id == TypeId::fixed_list) {
    const auto numbers = parameters(type.format);
    if (numbers.size() != 1 || numbers[0] < 0) throw_unknown(type.format);
    type.width = numbers[0];
  } else {
    type.type_codes = parameters(type.format);
    for (const int code : type.type_codes) {
      if (code < 0 || code > 127 || std::ranges::count(type.type_codes, code) > 1) {
        throw_unknown(type.format);
      }
    }
  }
}

bool children_suit(const Type& type, const Form& form) {
  const auto& children = type.children;
  if (std::ranges::any_of(children, [](const Field& child) { return !child.type; })) return false;
  if (type.id == TypeId::structure) return true;
  if (form.children == any_count) return children.size() == type.type_codes.size();
  if (children.size() != static_cast<std::size_t>(form.children)) return false;
  if (children.empty()) return true;
  const Type& first = *children[0].type;
  if (type.id == TypeId::map) return first.id == TypeId::structure && first.children.size() == 2;
  return type.id != TypeId::run_end || (is_signed_integer(first) && first.width > 1);
}

std::string storage_name(const Type& type) {
  if (type.id == TypeId::dictionary) return "dictionary<" + to_string(*type.children[0].type) + ">";
  if (type.id == TypeId::run_end) return "run_end<" + to_string(*type.children[1].type) + ">";
  std::string name(form_of(type.format).name);
  if (!type.zone.empty()) name.insert(name.size() - 1, ", " + type.zone);
  for (std::size_t i = 0; i < type.children.size(); ++i) {
    name += (i == 0 ? "<" : ", ") + to_string(*type.children[i].type);
  }
  if (!type.children.empty()) name += ">";
  if (type.id == TypeId::decimal) {
    name += "(" + std::to_string(type.precision) + ", " + std::to_string(type.scale) + ")";
  } else if (type.id == TypeId::fixed_binary || type.id == TypeId::fixed_list) {
    name += "[" + std::to_string(type.width) + "]";
  }
  return name;
}

}  // namespace

TypePtr make_type(std::string_view format, std::vector<Field> children) {
  const Form& form = form_of(format);
  auto type = std::make_shared<Type>();
  type->id = form.id;
  type->layout = form.layout;
  type->format = format;
  type->width = form.width;
  type->tick_ns = form.tick_ns;
  type->children = std::move(children);
  if (form.format.back() == ':') parse_parameters(*type);
  if (!children_suit(*type, form)) {
    throw ValueError("the Arrow type " + std::string(form.name) + " has the wrong children");
  }
  return type;
}

TypePtr dictionary_type(const TypePtr& codes, TypePtr values, bool ordered) {
  if (!is_signed_integer(*codes) && !is_unsigned_integer(*codes)) {
    throw TypeError("a dictionary's codes must be integers, not " + to_string(*codes));
  }
  auto type = std::make_shared<Type>();
  type->id = TypeId::dictionary;
  type->layout = Layout::dictionary;
  type->format = codes->format;
  type->width = codes->width;
  type->children = {{"", std::move(values)}};
  type->ordered = ordered;
  return type;
}

bool same_type(const Type& a, const Type& b) {
  if (&a == &b) return true;
  // A 128-bit decimal has two spellings.
  const bool same_format = a.id == TypeId::decimal
                               ? a.precision == b.precision && a.scale == b.scale
                               : a.format == b.format;
  return a.id == b.id && a.width == b.width && same_format && a.ordered == b.ordered &&
         a.extension == b.extension && a.extension_metadata == b.extension_metadata &&
         std::ranges::equal(a.children, b.children, [](const Field& x, const Field& y) {
           return same_type(*x.type, *y.type);
         });
}

std::string to_string(const Type& type) {
  if (type.extension.empty()) return storage_name(type);
  return "extension<" + type.extension + ", " + storage_name(type) + ">";
}

}  // namespace rabbet
