#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "rabbet/table.hpp"

namespace rabbet {

/// The codes of a dictionary array's rows from `first`, with `null_code` for each NULL. Throws
/// `ValueError` for a code that the dictionary lacks.
void read_codes(const Array& array, std::size_t first, std::uint64_t null_code,
                std::span<std::uint64_t> out);

}  // namespace rabbet
