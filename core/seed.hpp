#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

#include "kernels/hash.hpp"

namespace rabbet {

/// No result depends on a seed. An unforeseeable one keeps chosen keys from making a table slow.
inline std::uint64_t fresh_seed() {
  static std::atomic<std::uint64_t> calls = 0;
  const auto now = std::chrono::steady_clock::now().time_since_epoch().count();
  return hash_word<std::uint64_t>(mix(++calls), static_cast<std::uint64_t>(now));
}

}  // namespace rabbet
