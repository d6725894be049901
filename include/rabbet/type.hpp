#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace rabbet {

/// Arrow's data types.
enum class TypeId : std::uint8_t {
  // clang-format off
  null, boolean,
  int8, int16, int32, int64, uint8, uint16, uint32, uint64,
  float16, float32, float64, decimal,
  date, time, timestamp, duration, interval,
  string, large_string, string_view, binary, large_binary, binary_view, fixed_binary,
  list, large_list, list_view, large_list_view, fixed_list, map,
  structure, sparse_union, dense_union, run_end, dictionary,
  // clang-format on
};

/// How values lie in buffers. Types with one layout are copied by the same code.
enum class Layout : std::uint8_t {
  // clang-format off
  null, bits, fixed, bytes, view, list, list_view, fixed_list,
  structure, sparse_union, dense_union, run_end, dictionary,
  // clang-format on
};

struct Type;
using TypePtr = std::shared_ptr<const Type>;

struct Field {
  std::string name;
  TypePtr type;
  bool nullable = true;
  std::string metadata = {};  ///< In Arrow's binary encoding, less the extension type's two keys.
};

/// An Arrow type. An extension type is its storage type with `extension` set.
struct Type {
  TypeId id = TypeId::null;
  Layout layout = Layout::null;
  std::string format = "n";  ///< As in Arrow's C interface; a dictionary has that of its codes.
  /// Bytes per value (`fixed`, `view`), offset (`bytes`, `list`, `list_view`) or code
  /// (`dictionary`); items per row (`fixed_list`).
  int width = 0;
  int precision = 0;            ///< Decimals.
  int scale = 0;                ///< Decimals.
  std::int64_t tick_ns = 0;     ///< The unit of a date, time, timestamp or duration.
  std::string zone;             ///< Empty for a naive timestamp.
  std::vector<Field> children;  ///< A dictionary has one: its values.
  bool ordered = false;         ///< An ordered dictionary, or a map with sorted keys.
  std::vector<int> type_codes;  ///< A union has one for each child.
  std::string extension;
  std::string extension_metadata;
};

/// Parses an Arrow format string, such as "l", "u" or "tsu:UTC". Throws `TypeError` if unknown.
TypePtr make_type(std::string_view format, std::vector<Field> children = {});
TypePtr dictionary_type(const TypePtr& codes, TypePtr values, bool ordered = false);

/// True if arrays of the two types are interchangeable. Field names and metadata do not count.
bool same_type(const Type& a, const Type& b);

/// The name that messages use, such as "int64" or "dictionary<string>".
std::string to_string(const Type& type);

/// A C++ type whose contiguous ranges are Arrow arrays as they stand.
template <class T>
concept Primitive = (std::integral<T> && !std::same_as<T, bool> && sizeof(T) <= 8) ||
                    std::same_as<T, float> || std::same_as<T, double>;

template <Primitive T>
const TypePtr& type_of() {
  constexpr const char* formats = std::floating_point<T> ? "....f...g"
                                  : std::is_signed_v<T>  ? ".cs.i...l"
                                                         : ".CS.I...L";
  static const TypePtr type = make_type({formats + sizeof(T), 1});
  return type;
}

}  // namespace rabbet
