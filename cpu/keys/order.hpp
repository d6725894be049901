#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/context.hpp"
#include "core/function_ref.hpp"
#include "cpu/keys/columns.hpp"
#include "kernels/ordering.hpp"

namespace rabbet::cpu {

/// The ways in which each column was seen to decide between a row and a later one.
class Directions {
 public:
  explicit Directions(std::size_t columns) : seen_(columns) {}

  /// Compares a block of earlier rows with one of later rows, and sets `changed` where they differ.
  /// `read(column, earlier, later)` supplies them.
  void observe(const SimdTable& simd, const KeyColumns& keys, std::size_t count,
               FunctionRef<void(const ColumnReader&, Values&, Values&)> read,
               std::uint8_t* changed);
  void add(const Directions& other);

  /// Whether each column has kept to one direction, and to one end for its NULLs.
  bool consistent() const;
  /// If consistent. What was never seen counts as ascending, with NULLs last.
  std::vector<ColumnOrder> orders() const;

 private:
  std::vector<std::uint8_t> seen_;  ///< A bit for each result of `compare`.
};

/// Sorted keys, split into runs of equal ones.
struct Runs {
  Buffer<std::uint64_t> starts;  ///< A bit for each row that begins a run.
  Directions directions;
};

/// Absent if the keys are not sorted; it stops as soon as it knows.
std::optional<Runs> find_runs(const Context& context, const KeyColumns& keys);

/// The `starts` of the runs of keys in any order.
Buffer<std::uint64_t> find_run_starts(const Context& context, const KeyColumns& keys);

}  // namespace rabbet::cpu
