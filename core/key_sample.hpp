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

struct Meetings {
  double compared = 0;  ///< Pairs of one hash from each sample.
  double equal = 0;
};

/// Whether a sample has the one partner of a common key is luck, which would then outweigh all
/// else. So a key counts at most twice in each, unless it is common in both.
Meetings count_meetings(const Context& context, std::span<const std::uint64_t> a,
                        std::span<const std::uint64_t> b);

}  // namespace rabbet
