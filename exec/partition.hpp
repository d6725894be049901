#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "exec/call.hpp"

namespace rabbet {

/// A batch's rows as batches for each partition, charged to `context.results`. Each has buffers of
/// its own, so partitions can be freed one by one. Runs on the calling thread.
std::vector<std::vector<Batch>> split_batch(const Engine& engine, const Batch& batch,
                                            std::span<const std::size_t> keys, std::size_t parts,
                                            std::uint64_t seed);

}  // namespace rabbet
