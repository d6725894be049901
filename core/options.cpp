#include "rabbet/options.hpp"

#include <array>
#include <string>

#include "core/text.hpp"
#include "rabbet/aggregate.hpp"
#include "rabbet/error.hpp"
#include "rabbet/index.hpp"
#include "rabbet/placement.hpp"
#include "rabbet/set_operations.hpp"
#include "rabbet/workload.hpp"

namespace rabbet {
namespace {

/// What an enumeration is called, then its values' spellings in order.
template <class Enum>
constexpr std::array<std::string_view, 0> spellings{};

template <class... Text>
constexpr auto words(Text... text) {
  return std::array{std::string_view(text)...};
}

template <>
constexpr auto spellings<JoinKind> = words("join kind", "inner", "left", "right", "full", "semi",
                                           "anti", "not_in", "mark");
template <>
constexpr auto spellings<Side> = words("side", "left", "right");
template <>
constexpr auto spellings<Backend> = words("backend", "cpu", "cuda");
template <>
constexpr auto spellings<Strategy> = words("strategy", "hash", "direct", "partitioned", "merge",
                                           "index", "index_hash");
template <>
constexpr auto spellings<Simd> = words("instruction set", "scalar", "avx2", "avx512", "neon");
template <>
constexpr auto spellings<Comparison> = words("comparison", "==", "!=", "<", "<=", ">", ">=");
template <>
constexpr auto spellings<Cardinality> = words("validation", "m:m", "1:1", "1:m", "m:1");
template <>
constexpr auto spellings<Order> = words("order", "any", "left");
template <>
constexpr auto spellings<AggregateFunction> = words("aggregate", "count", "count_distinct", "sum",
                                                    "min", "max", "avg");
template <>
constexpr auto spellings<SetOperation> = words("set operation", "union", "intersect", "difference");
template <>
constexpr auto spellings<Placement> = words("placement", "local", "broadcast", "shuffle");
template <>
constexpr auto spellings<Spread> = words("distribution", "scattered", "single", "replicated",
                                         "hashed");
template <>
constexpr auto spellings<IndexKind> = words("index kind", "hash", "sorted");
template <>
constexpr auto spellings<KeyType> = words("key type", "int32", "int64", "text");
template <>
constexpr auto spellings<RowOrder> = words("row order", "shuffled", "sorted", "clustered");

}  // namespace

template <class Enum>
std::string_view to_string(Enum value) requires std::is_enum_v<Enum> {
  return spellings<Enum>.at(static_cast<std::size_t>(value) + 1);
}

template <class Enum>
Enum parse(std::string_view text) {
  const auto& names = spellings<Enum>;
  for (std::size_t i = 1; i < names.size(); ++i) {
    if (names[i] == text) return static_cast<Enum>(i - 1);
  }
  std::string message = "unknown " + std::string(names[0]) + ' ' + quote(text) + "; choose from ";
  for (std::size_t i = 1; i < names.size(); ++i) message += (i > 1 ? ", " : "") + quote(names[i]);
  throw ValueError(message);
}

#define RABBET_SPELL(Enum)                   \
  template std::string_view to_string(Enum); \
  template Enum parse(std::string_view)

RABBET_SPELL(JoinKind);
RABBET_SPELL(Side);
RABBET_SPELL(Backend);
RABBET_SPELL(Strategy);
RABBET_SPELL(Simd);
RABBET_SPELL(Comparison);
RABBET_SPELL(Cardinality);
RABBET_SPELL(Order);
RABBET_SPELL(AggregateFunction);
RABBET_SPELL(SetOperation);
RABBET_SPELL(Placement);
RABBET_SPELL(Spread);
RABBET_SPELL(IndexKind);
RABBET_SPELL(KeyType);
RABBET_SPELL(RowOrder);

}  // namespace rabbet
