#pragma once

#include <cstddef>

namespace rabbet {

/// The machine's memory, or the container's limit if that is lower.
std::size_t total_memory();

/// The bytes that this process can still get without swapping or passing a container's limit. It
/// reads files, which takes tens of microseconds.
std::size_t available_memory();

}  // namespace rabbet
