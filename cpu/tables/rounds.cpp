#include "cpu/tables/rounds.hpp"

#include <algorithm>
#include <cmath>

#include "cpu/parallel.hpp"
#include "cpu/simd/table.hpp"
#include "kernels/bits.hpp"

namespace rabbet::cpu {
namespace {

/// The new keys in the rows that are left, were all keys equally common. Skew makes them more.
std::size_t to_come_if_even(const Round& last) {
  const double known_share =
      static_cast<double>(last.rows - last.added + 1) / static_cast<double>(last.rows);
  const auto keys = static_cast<double>(last.keys);
  const double all = std::max((keys - static_cast<double>(last.added) / 2) / known_share, keys + 1);
  return static_cast<std::size_t>((keys - all) *
                                  std::expm1(-static_cast<double>(last.rows_left) / all));
}

}  // namespace

// Where keys repeat, a short first round spares most repeats the costlier insertion.
std::size_t first_round_rows(std::size_t capacity, std::size_t rows) {
  return capacity >= rows ? rows : std::min(round_up(capacity / 3 + 1, block_rows), rows);
}

// As many as should take half the room left, if new keys keep coming at the last round's rate.
std::size_t next_round_rows(std::size_t capacity, const Round& last) {
  const std::size_t room = std::max((capacity - std::min(capacity, last.keys)) / 2, capacity / 16);
  const std::size_t most = std::max(capacity, 64 * morsel_rows);
  const double growth =
      std::min(4.0, static_cast<double>(room) / static_cast<double>(last.added + 1));
  const auto rows = static_cast<std::size_t>(static_cast<double>(last.rows) * growth);
  return std::min(round_up(std::min(rows + 1, most), block_rows), last.rows_left);
}

// A map that is over its load grows, unless by little and with few new keys still to come. One that
// is bound to be grows sooner, since every key that it has by then is inserted twice.
std::optional<std::size_t> keys_to_grow_for(std::size_t capacity, const Round& last) {
  if (last.keys <= capacity) {
    if (last.rows_left == 0 || last.keys < capacity / 8) return std::nullopt;
    const std::size_t least = last.keys + to_come_if_even(last);
    if (least <= capacity + capacity / 4) return std::nullopt;
    return std::min(least + least / 8, 8 * last.keys);
  }
  const auto to_come = static_cast<std::size_t>(UInt128{last.added} * last.rows_left / last.rows);
  if (last.keys + to_come / 2 <= capacity + capacity / 8) return std::nullopt;
  return last.keys + std::min(to_come, 2 * last.keys);
}

}  // namespace rabbet::cpu
