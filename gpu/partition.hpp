#pragma once

#include <cstddef>
#include <cstdint>

#include "core/operators.hpp"

namespace rabbet::gpu {

PartitionedRows partition_rows(const Context& context, const Batch& keys, std::size_t parts,
                               std::uint64_t seed);

// Rows that spill carry their numbers in their input, of 64 bits. As in `Operators`.

Array long_row_numbers(const Context& context, std::uint64_t first, std::size_t count);
Selection rows_from(const Context& context, const Array& numbers, std::uint64_t base,
                    int shift = 0);
PartitionedRows partition_numbers(const Context& context, const Array& numbers, std::uint64_t base,
                                  int shift, std::size_t parts);

}  // namespace rabbet::gpu
