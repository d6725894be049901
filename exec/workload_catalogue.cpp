#include <string>

#include "core/text.hpp"
#include "rabbet/error.hpp"
#include "rabbet/workload.hpp"

namespace rabbet {
namespace {

constexpr std::size_t k = 1'000;
constexpr std::size_t m = 1'000'000;

// clang-format off
constexpr NamedWorkload catalogue[] = {
    {"tiny", "1,000 rows a side, where fixed costs decide",
     {.left_rows = k, .right_rows = k}},
    {"lookup", "a fact table against a dimension that fits in cache",
     {.left_rows = 8 * m, .right_rows = 20 * k}},
    {"dense", "foreign keys into consecutive ids",
     {.left_rows = 8 * m, .right_rows = 2 * m, .density = 1}},
    {"sparse", "foreign keys into random 64-bit ids",
     {.left_rows = 8 * m, .right_rows = 2 * m}},
    {"large", "two sides far beyond cache, half matching",
     {.left_rows = 16 * m, .right_rows = 16 * m, .hit_rate = 0.5}},
    {"narrow", "nullable 32-bit keys that fill a quarter of their range",
     {.left_rows = 8 * m, .right_rows = m, .key_type = KeyType::int32, .density = 0.25,
      .hit_rate = 0.8, .null_share = 0.05}},
    {"selective", "one left row in fifty matches",
     {.left_rows = 16 * m, .right_rows = m, .hit_rate = 0.02}},
    {"zipf", "a few keys make most of the left rows",
     {.left_rows = 8 * m, .right_rows = 2 * m, .skew = 1.1}},
    {"many_to_many", "six partners for each left row",
     {.left_rows = 2 * m, .right_rows = 2 * m, .duplicates = 6}},
    {"sorted", "both sides in key order",
     {.left_rows = 8 * m, .right_rows = 4 * m, .hit_rate = 0.7, .order = RowOrder::sorted}},
    {"wide", "eight payload columns a side",
     {.left_rows = 4 * m, .right_rows = 500 * k, .hit_rate = 0.9, .payload_columns = 8}},
    {"composite", "three key columns",
     {.left_rows = 6 * m, .right_rows = m, .key_columns = 3, .hit_rate = 0.9}},
    {"text_short", "8-byte string keys",
     {.left_rows = 4 * m, .right_rows = 500 * k, .key_type = KeyType::text, .text_length = 8,
      .density = 0.1, .hit_rate = 0.9}},
    {"text_long", "40-byte string keys with a common prefix",
     {.left_rows = 4 * m, .right_rows = 500 * k, .key_type = KeyType::text, .text_length = 40,
      .hit_rate = 0.9}},
    {"left", "a left join in which two rows in five lack a partner",
     {.how = JoinKind::left, .left_rows = 8 * m, .right_rows = m, .hit_rate = 0.6}},
    {"full", "a full join with unmatched rows on both sides",
     {.how = JoinKind::full, .left_rows = 4 * m, .right_rows = 4 * m, .hit_rate = 0.6}},
    {"semi_small_outer", "1M outer rows against a subquery side of 10M",
     {.how = JoinKind::semi, .left_rows = m, .right_rows = 10 * m, .hit_rate = 0.5,
      .duplicates = 2}},
    {"semi_large_outer", "10M outer rows against a subquery side of 1M",
     {.how = JoinKind::semi, .left_rows = 10 * m, .right_rows = m, .hit_rate = 0.5,
      .duplicates = 2}},
    {"semi_dense", "a semi join on keys close enough for a bitmap",
     {.how = JoinKind::semi, .left_rows = 8 * m, .right_rows = 4 * m, .density = 0.5,
      .hit_rate = 0.5}},
    {"semi_repeated", "a large subquery side with few distinct keys",
     {.how = JoinKind::semi, .left_rows = 2 * m, .right_rows = 8 * m, .hit_rate = 0.5,
      .duplicates = 400}},
    {"anti", "the one left row in ten that has no partner",
     {.how = JoinKind::anti, .left_rows = 8 * m, .right_rows = m, .hit_rate = 0.9}},
    {"not_in", "NOT IN on two nullable columns",
     {.how = JoinKind::not_in, .left_rows = 4 * m, .right_rows = 200 * k, .key_columns = 2,
      .hit_rate = 0.5, .null_share = 0.0005}},
};
// clang-format on

}  // namespace

std::span<const NamedWorkload> workloads() { return catalogue; }

Workload find_workload(std::string_view name) {
  std::string names;
  for (const NamedWorkload& entry : catalogue) {
    if (entry.name == name) return entry.workload;
    names += (names.empty() ? "" : ", ") + quote(entry.name);
  }
  throw KeyError("unknown workload " + quote(name) + "; choose from " + names);
}

}  // namespace rabbet
