#include "cpu/keys/sample.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#include "cpu/keys/codec.hpp"
#include "cpu/keys/dictionaries.hpp"
#include "cpu/keys/layout.hpp"
#include "cpu/keys/order.hpp"
#include "cpu/simd/dispatch.hpp"
#include "kernels/hash.hpp"

namespace rabbet::cpu {
namespace {

/// One row from each of `count` equal stretches, so that no part of the input is overlooked.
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

/// Chao's estimator, for sampling without replacement: it infers the unseen keys from those seen
/// once and twice. Skew makes it too low, never much too high.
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

/// Compares up to a block of the picked rows with the next picked, and with their neighbours.
void sample_order(const KeyColumns& keys, std::span<const RowId> picked, KeySample& sample) {
  constexpr std::size_t most_pairs = 128;
  const std::size_t count = std::min(most_pairs, picked.size() - 1);
  RowId rows[most_pairs + 1];
  RowId neighbours[most_pairs];
  for (std::size_t i = 0; i <= count; ++i) {
    rows[i] = picked[count == 0 ? 0 : i * (picked.size() - 1) / count];
    if (i < count) neighbours[i] = rows[i] + 1;
  }
  Directions directions(keys.readers.size());
  std::uint8_t changed[most_pairs];
  for (const RowId* later_rows : {&rows[1], &neighbours[0]}) {
    const auto read = [&](const ColumnReader& reader, Values& earlier, Values& later) {
      reader.read({rows, count}, earlier);
      reader.read({later_rows, count}, later);
    };
    directions.observe(keys, count, read, changed);
  }
  sample.sorted = directions.consistent();
  sample.repeat_share =
      static_cast<double>(std::count(changed, changed + count, 0)) / static_cast<double>(count + 1);
}

/// The layout that the sampled rows would get. A dictionary that will be interned counts as
/// nothing.
KeyLayout sample_layout(const KeyColumns& keys, const std::vector<ColumnRange>& ranges,
                        bool nulls_equal) {
  std::vector<ColumnReader> kept_readers;
  std::vector<ColumnRange> kept_ranges;
  for (std::size_t c = 0; c < ranges.size(); ++c) {
    if (worth_interning(keys.columns[c])) continue;
    kept_readers.emplace_back(*keys.columns[c].type, std::span<const Array>());
    kept_ranges.push_back(ranges[c]);
  }
  return choose_layout(kept_readers, kept_ranges, nulls_equal);
}

}  // namespace

KeySample sample_keys(const Context& context, const KeyColumns& keys, bool nulls_equal) {
  const auto rows = static_cast<double>(keys.rows);
  const auto size = std::min(keys.rows, static_cast<std::size_t>(3 * std::sqrt(rows)));
  if (size == 0) return {.span = 0, .sorted = true};
  const Buffer<RowId> picked = spread_rows(context, keys.rows, size);
  const auto hashes = context.allocate<std::uint64_t>(size);
  std::ranges::fill(hashes, 0);

  const SimdTable& simd = simd_table(context);
  std::vector<ColumnRange> ranges(keys.readers.size());
  std::size_t nulls = 0;
  Values values;
  for_each_block(0, size, [&](std::size_t first, std::size_t count) {
    std::uint8_t null[block_rows] = {};
    for (std::size_t c = 0; c < ranges.size(); ++c) {
      keys.readers[c].read({&picked[first], count}, values);
      ranges[c].add(simd, keys.readers[c].domain(), values);
      hash_values(keys.readers[c].domain(), values, &hashes[first]);
      for (std::size_t i = 0; values.status != nullptr && i < count; ++i)
        null[i] |= values.status[i];
    }
    nulls += static_cast<std::size_t>(std::count(null, null + count, null_value));
  });

  const KeyLayout layout = sample_layout(keys, ranges, nulls_equal);
  KeySample sample{.null_share = static_cast<double>(nulls) / static_cast<double>(size),
                   .span = layout.span,
                   .code_words = layout.words,
                   .hashed = layout.form == KeyLayout::Form::hashed};
  sample_order(keys, picked, sample);
  // Spread rows seldom meet in a short run of equal keys; neighbours do.
  sample.distinct = std::min(estimate_distinct(context, hashes, static_cast<double>(size) / rows),
                             rows * (1 - sample.repeat_share));
  return sample;
}

}  // namespace rabbet::cpu
