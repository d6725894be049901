#pragma once

#include <cstddef>

namespace rabbet {

/// The machine's memory, or the container's limit if that is lower.
std::size_t total_memory();

/// The bytes that this process can still get without swapping or passing a container's limit. The
/// figure may be a few hundredths of a second old.
std::size_t available_memory();

struct CacheSizes {
  std::size_t near;    ///< Of one core.
  std::size_t shared;  ///< The last level.
};

CacheSizes cache_sizes();

}  // namespace rabbet
