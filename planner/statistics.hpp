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

constexpr bool uses_index(Strategy strategy) {
  return strategy == Strategy::index || strategy == Strategy::index_hash;
}

/// Whether a plan that builds on the left lists the rows that it finds, rather than marks them.
constexpr bool lists_left_rows(JoinKind kind, Strategy strategy, std::uint64_t left_rows,
                               std::uint64_t right_rows) {
  return kind == JoinKind::semi && uses_index(strategy) && right_rows * 4 <= left_rows;
}

/// With more pairs than this for each probe row, an outer join finds its matched rows by their
/// keys.
inline constexpr std::size_t most_marked_pairs = 3;

/// Marking every key takes several partners of each. With fewer probe rows than this for each key,
/// the marks are not counted, and so never stop early.
inline constexpr std::size_t rows_per_counted_key = 8;

struct IndexStatistics {
  Strategy strategy = Strategy::hash;  ///< Of its table; `merge` for a sorted index.
  double keys = 0;
  double bytes = 0;
  bool leaves_equalities = false;  ///< The join has `==` conditions that other plans make keys.
};

struct KeyStatistics {
  std::uint64_t rows = 0;
  double distinct = 0;
  double null_share = 0;
  double repeat_share = 0;  ///< Of rows with the key of the row before.
  /// The entries that a direct table needs, less one. Absent if keys do not pack into 64 bits.
  std::optional<std::uint64_t> span = {};
  bool sorted = false;
  int code_words = 1;
  bool hashed = false;      ///< Each match is confirmed on the values.
  bool clustered = false;   ///< Neighbours are in order, whether or not the whole is.
  double common_share = 0;  ///< Of rows whose keys are so common that they stay in cache.
  int columns = 1;
  int text_columns = 0;
  bool counted = false;  ///< `distinct` is exact.
};

struct SideStatistics : KeyStatistics {
  std::size_t output_columns = 0;  ///< That only this side can supply.
  double key_row_bytes = 0;        ///< Of the keys in the result, which either side can supply.
  double output_row_bytes = 0;     ///< Of those columns.
  std::optional<IndexStatistics> index = {};  ///< On the join's keys.
};

/// The pairs of one sampled row from each side.
struct Overlap {
  double compared = 0;
  double equal = 0;
};

/// A way to join whose needs were checked in a pass over the keys.
struct Check {
  Strategy strategy;
  Side build;
};

struct JoinShape {
  JoinKind kind = JoinKind::inner;
  Sides<SideStatistics> sides;
  bool ordered = false;
  bool has_conditions = false;
  /// The working memory there is, if the caller can run the join by partitions.
  std::optional<std::size_t> memory_bytes = {};
  std::optional<Overlap> overlap = {};
  /// That time is spent, so it counts against every other way too.
  std::optional<Check> checked = {};
};

struct Machine {
  Backend backend = Backend::cpu;
  std::size_t threads = 1;
  std::size_t near_cache_bytes = 0;  ///< Of one core.
  std::size_t shared_cache_bytes = 0;
};

}  // namespace rabbet
