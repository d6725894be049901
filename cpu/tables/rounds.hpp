#pragma once

// How many rows go into a map at a time, and when it grows.

#include <cstddef>
#include <optional>

namespace rabbet::cpu {

/// How the filling of a map stands after a round.
struct Round {
  std::size_t rows, added;  ///< Of that round: its rows, and the keys that were new.
  std::size_t keys;         ///< In the map.
  std::size_t rows_left;
};

std::size_t first_round_rows(std::size_t capacity, std::size_t rows);
std::size_t next_round_rows(std::size_t capacity, const Round& last);

/// The keys to make room for. Absent if the map can stay as it is.
std::optional<std::size_t> keys_to_grow_for(std::size_t capacity, const Round& last);

}  // namespace rabbet::cpu
