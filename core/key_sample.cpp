#include "core/key_sample.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "kernels/hash.hpp"
#include "kernels/sample.hpp"

namespace rabbet {
namespace {

/// Counts hashes. A slot has a hash's high bits above its count.
class Tally {
 public:
  Tally(const Context& context, std::size_t most)
      : slots_(context.allocate<std::uint64_t>(std::bit_ceil(most * 4))) {
    std::ranges::fill(slots_, 0);
  }

  /// Returns the count before.
  std::uint64_t add(std::uint64_t hash) {
    std::uint64_t& slot = find(hash);
    const std::uint64_t before = slot & count_mask;
    slot = (hash & ~count_mask) | std::min(before + 1, count_mask);
    return before;
  }

  std::uint64_t count(std::uint64_t hash) const { return find(hash) & count_mask; }

 private:
  static constexpr std::uint64_t count_mask = 0xFFFFF;

  std::uint64_t& find(std::uint64_t hash) const {
    std::size_t at = scale_hash(hash, slots_.size());
    while (slots_[at] != 0 && (slots_[at] ^ hash) > count_mask) at = (at + 1) & (slots_.size() - 1);
    return slots_[at];
  }

  Buffer<std::uint64_t> slots_;
};

/// Chao's estimator, for sampling without replacement. Skew makes it far too low.
double unseen_if_even(double once, double twice, double share) {
  return once * once * (1 - share) / (2 * twice * (1 - share) + once * share);
}

/// Fisher's negative binomial model, in which keys' frequencies follow a gamma distribution. It is
/// trusted only as far as the keys seen three times are more than chance explains.
double unseen_if_skewed(double once, double twice, double thrice, double share) {
  if (twice == 0) return 0;
  const double first_ratio = 2 * twice / once;
  const double scale = std::min(3 * (thrice - std::sqrt(thrice)) / twice - first_ratio, 1.0);
  if (scale <= 0) return 0;
  const double shape = first_ratio / scale - 1;
  const double growth = std::log1p((1 / share - 1) * scale);
  return once / scale * (std::abs(shape) < 1e-6 ? growth : -std::expm1(-shape * growth) / shape);
}

}  // namespace

Buffer<RowId> spread_rows(const Context& context, std::size_t rows, std::size_t count) {
  const auto picked = context.allocate<RowId>(count);
  const double stretch = static_cast<double>(rows) / static_cast<double>(count);
  for (std::size_t i = 0; i < count; ++i) picked[i] = spread_row(i, stretch, rows);
  return picked;
}

KeyCounts count_keys(const Context& context, std::span<const std::uint64_t> hashes,
                     double sampled_share) {
  Tally tally(context, hashes.size());
  std::size_t reached[5] = {};  // The keys seen at least once, twice, and so on.
  for (const std::uint64_t hash : hashes) ++reached[std::min<std::uint64_t>(tally.add(hash), 4)];
  const auto seen = [&](int times) {
    return static_cast<double>(reached[times - 1] - reached[times]);
  };
  const double common_share = 1 - (seen(1) + 2 * seen(2)) / static_cast<double>(hashes.size());
  double unseen = seen(1) == 0
                      ? 0
                      : std::max(unseen_if_even(seen(1), seen(2), sampled_share),
                                 unseen_if_skewed(seen(1), seen(2), seen(3), sampled_share));
  // Beside a few common keys, those seen once may as well be unique. A table that has to grow costs
  // more than one that is too large, so the estimate leans that way.
  if (common_share > 0.05 && seen(1) > 4 * seen(2))
    unseen = std::max(unseen, std::cbrt(unseen * unseen * seen(1) * (1 / sampled_share - 1)));
  return {static_cast<double>(reached[0]) + unseen, common_share};
}

Meetings count_meetings(const Context& context, std::span<const std::uint64_t> a,
                        std::span<const std::uint64_t> b) {
  constexpr std::uint64_t most = 2;
  Tally in_a(context, a.size()), in_b(context, b.size());
  std::uint64_t counted_a = 0, counted_b = 0, rare = 0, common = 0;
  for (const std::uint64_t hash : a) counted_a += in_a.add(hash) < most ? 1 : 0;
  for (const std::uint64_t hash : b) {
    const std::uint64_t partners = in_a.count(hash), earlier = in_b.add(hash);
    counted_b += earlier < most ? 1 : 0;
    rare += earlier < most ? std::min(partners, most) : 0;
    if (partners <= most || earlier < most) continue;
    // Once a key proves common in both, its earlier meetings move over.
    rare -= earlier == most ? most * most : 0;
    common += earlier == most ? (most + 1) * partners : partners;
  }
  const auto compared = static_cast<double>(counted_a * counted_b);
  return {compared, static_cast<double>(rare) + static_cast<double>(common) * compared /
                                                    static_cast<double>(a.size() * b.size())};
}

}  // namespace rabbet
