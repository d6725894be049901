#pragma once

#include <cstddef>
#include <cstdint>

#include "core/context.hpp"
#include "core/operators.hpp"

namespace rabbet::cpu {

/// As `Operators::partition`.
PartitionedRows partition_rows(const Context& context, const Batch& keys, std::size_t parts,
                               std::uint64_t seed);

/// As `Operators::partition_numbers`.
PartitionedRows partition_numbers(const Context& context, const Array& numbers, std::uint64_t base,
                                  int shift, std::size_t parts);

}  // namespace rabbet::cpu
