#pragma once

// All that the planner is told. Any estimate may be wrong, which must cost time only.

#include <cstddef>
#include <cstdint>
#include <optional>

#include "rabbet/options.hpp"

namespace rabbet {

template <class T>
struct Sides {
  T left, right;

  T& operator[](Side side) { return side == Side::left ? left : right; }
  const T& operator[](Side side) const { return side == Side::left ? left : right; }
};

inline constexpr Side both_sides[] = {Side::left, Side::right};

constexpr Side other(Side side) { return side == Side::left ? Side::right : Side::left; }

/// Whether the result has left rows only, each at most once.
constexpr bool is_existence(JoinKind kind) { return kind >= JoinKind::semi; }

/// Whether a row of this side that has no partner is in the result of a join that makes pairs.
constexpr bool keeps_unmatched(JoinKind kind, Side side) {
  return kind == JoinKind::full || kind == (side == Side::left ? JoinKind::left : JoinKind::right);
}

struct KeyStatistics {
  std::uint64_t rows = 0;
  double distinct = 0;
  double null_share = 0;
  double repeat_share = 0;  ///< Of rows with the key of the row before.
  /// The entries that a direct table needs, less one. Absent if keys do not pack into 64 bits.
  std::optional<std::uint64_t> span = {};
  bool sorted = false;
  int code_words = 1;
  bool hashed = false;  ///< Each match is confirmed on the values.
};

struct SideStatistics : KeyStatistics {
  std::size_t output_columns = 0;  ///< That only this side can supply.
  double output_row_bytes = 0;     ///< Of those columns.
};

struct JoinShape {
  JoinKind kind = JoinKind::inner;
  Sides<SideStatistics> sides;
  bool ordered = false;
  bool has_conditions = false;
};

struct Machine {
  Backend backend = Backend::cpu;
  std::size_t threads = 1;
  std::size_t near_cache_bytes = 0;  ///< Of one core.
  std::size_t shared_cache_bytes = 0;
};

}  // namespace rabbet
