#pragma once

// Which rows a sample of keys takes, and what their hashes say of the rest.

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/context.hpp"

namespace rabbet {

/// One row from each of `count` equal stretches, so that no part of the input is overlooked.
Buffer<RowId> spread_rows(const Context& context, std::size_t rows, std::size_t count);

struct KeyCounts {
  double distinct = 0;      ///< In the whole input.
  double common_share = 0;  ///< Of sampled rows whose key was met three times or more.
};

/// Infers the unseen keys from how many were seen once, twice and three times.
KeyCounts count_keys(const Context& context, std::span<const std::uint64_t> hashes,
                     double sampled_share);

inline double estimate_distinct(const Context& context, std::span<const std::uint64_t> hashes,
                                double sampled_share) {
  return count_keys(context, hashes, sampled_share).distinct;
}

/// The pairs of one hash from each sample that are equal.
std::uint64_t count_equal_pairs(const Context& context, std::span<const std::uint64_t> a,
                                std::span<const std::uint64_t> b);

}  // namespace rabbet
