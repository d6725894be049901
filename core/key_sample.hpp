#pragma once

// Which rows a sample of keys takes, and what their hashes say of the rest.

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/context.hpp"

namespace rabbet {

/// One row from each of `count` equal stretches, so that no part of the input is overlooked.
Buffer<RowId> spread_rows(const Context& context, std::size_t rows, std::size_t count);

/// Chao's estimator, for sampling without replacement: it infers the unseen keys from those seen
/// once and twice. Skew makes it too low, never much too high.
double estimate_distinct(const Context& context, std::span<const std::uint64_t> hashes,
                         double sampled_share);

}  // namespace rabbet
