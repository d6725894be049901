#pragma once

// Generated joins, for benchmarks.

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "rabbet/buffer.hpp"
#include "rabbet/options.hpp"
#include "rabbet/table.hpp"

namespace rabbet {

enum class KeyType : std::uint8_t { int32, int64, text };

/// `clustered` is sorted runs of a few thousand rows, with the runs shuffled.
enum class RowOrder : std::uint8_t { shuffled, sorted, clustered };

/// The shape of a join. The right side holds a set of keys, and the left side draws from it.
struct Workload {
  JoinKind how = JoinKind::inner;
  std::size_t left_rows = 1'000'000;
  std::size_t right_rows = 1'000'000;

  KeyType key_type = KeyType::int64;
  std::size_t key_columns = 1;   ///< The bits of each key are divided among this many, up to 8.
  std::size_t text_length = 16;  ///< Shorter text keys are padded to this with a common prefix.
  /// The share of their range that the right keys fill. 0 scatters them over the whole type.
  double density = 0;
  std::size_t key_shift = 0;  ///< The number of low bits that are zero in every key.

  /// The share of left rows that draw a right key. The rest fall in the gaps between right keys,
  /// or above them all where there is no gap.
  double hit_rate = 1;
  double duplicates = 1;  ///< Right rows for each right key.
  double skew = 0;        ///< The Zipf exponent of the left's draws; 0 is uniform.
  double hot_share = 0;   ///< The share of right rows that hold one more key, drawn just once.
  double null_share = 0;  ///< The chance of NULL, for each key column of each row on both sides.
  RowOrder order = RowOrder::shuffled;

  std::size_t payload_columns = 1;  ///< Columns of int64 on each side.
  std::uint64_t seed = 1;

  bool operator==(const Workload&) const = default;
};

/// A workload's tables, and enough of its answer to check a result.
struct WorkloadData {
  /// The columns are "key_0", "key_1", ..., then "left_0", ... or "right_0", .... Payload column
  /// `i` holds the row number plus `i`.
  Table left, right;
  JoinOptions options;  ///< Has the keys and the join kind.

  Buffer<RowId> matches;            ///< For each left row, how many right rows it matches.
  std::size_t unmatched_right = 0;  ///< How many right rows match no left row.
};

/// Equal workloads give equal tables. Throws `ValueError` for a parameter out of range.
WorkloadData generate(const Workload& workload);

struct NamedWorkload {
  std::string_view name;
  std::string_view description;
  Workload workload;
};

/// The catalogue of common shapes.
std::span<const NamedWorkload> workloads();

/// Looks in the catalogue. Throws a `KeyError` that lists the names.
Workload find_workload(std::string_view name);

}  // namespace rabbet
