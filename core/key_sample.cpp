#include "core/key_sample.hpp"

#include <algorithm>
#include <bit>

#include "kernels/hash.hpp"

namespace rabbet {

Buffer<RowId> spread_rows(const Context& context, std::size_t rows, std::size_t count) {
  const auto picked = context.allocate<RowId>(count);
  const double stretch = static_cast<double>(rows) / static_cast<double>(count);
  for (std::size_t i = 0, start = 0; i < count; ++i) {
    const auto end = std::min(rows, static_cast<std::size_t>(stretch * static_cast<double>(i + 1)));
    picked[i] = static_cast<RowId>(start + scale_hash<std::uint64_t>(mix(i + 1), end - start));
    start = end;
  }
  return picked;
}

double estimate_distinct(const Context& context, std::span<const std::uint64_t> hashes,
                         double sampled_share) {
  // A slot has a hash's high bits above a count.
  constexpr std::uint64_t count_mask = 3;
  const auto slots = context.allocate<std::uint64_t>(std::bit_ceil(hashes.size() * 4));
  std::ranges::fill(slots, 0);
  std::size_t reached[count_mask + 1] = {};  // The keys seen at least once, twice and three times.
  for (const std::uint64_t hash : hashes) {
    std::size_t at = scale_hash(hash, slots.size());
    while (slots[at] != 0 && (slots[at] ^ hash) > count_mask) at = (at + 1) & (slots.size() - 1);
    const std::uint64_t count = slots[at] & count_mask;
    ++reached[count];
    slots[at] = (hash & ~count_mask) | std::min(count + 1, count_mask);
  }
  const auto once = static_cast<double>(reached[0] - reached[1]);
  const auto twice = static_cast<double>(reached[1] - reached[2]);
  const double unseen = once == 0 ? 0
                                  : once * once * (1 - sampled_share) /
                                        (2 * twice * (1 - sampled_share) + once * sampled_share);
  return static_cast<double>(reached[0]) + unseen;
}

}  // namespace rabbet
