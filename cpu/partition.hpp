#pragma once

#include <cstddef>
#include <cstdint>

#include "core/context.hpp"
#include "core/operators.hpp"

namespace rabbet::cpu {

/// As `Operators::partition`.
PartitionedRows partition_rows(const Context& context, const Batch& keys, std::size_t parts,
                               std::uint64_t seed);

}  // namespace rabbet::cpu
