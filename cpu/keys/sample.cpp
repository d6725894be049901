#include "cpu/keys/sample.hpp"

#include <algorithm>
#include <vector>

#include "core/key_sample.hpp"
#include "cpu/keys/codec.hpp"
#include "cpu/keys/dictionaries.hpp"
#include "cpu/keys/order.hpp"
#include "cpu/simd/dispatch.hpp"

namespace rabbet::cpu {
namespace {

/// Compares up to a block of the picked rows with the next picked, and with their neighbours.
void sample_order(const SimdTable& simd, const KeyColumns& keys, std::span<const RowId> picked,
                  KeySample& sample) {
  constexpr std::size_t most_pairs = block_rows;
  constexpr std::size_t last_pairs = 6;  // Appended rows are the likeliest to be out of order.
  const std::size_t count = std::min({most_pairs, picked.size() - 1, 128 + picked.size() / 8});
  RowId rows[most_pairs + 1];
  RowId neighbours[most_pairs];
  for (std::size_t i = 0; i <= count; ++i) {
    rows[i] = picked[count == 0 ? 0 : i * (picked.size() - 1) / count];
    if (count > 4 * last_pairs && i + last_pairs > count)
      rows[i] = static_cast<RowId>(keys.rows - 1 - (count - i));
    if (i < count) neighbours[i] = rows[i] + 1;
  }
  std::uint8_t changed[most_pairs];
  const auto observe = [&](const RowId* later_rows, std::size_t first, std::size_t size) {
    const auto read = [&](const ColumnReader& reader, Values& earlier, Values& later) {
      reader.read({rows + first, size}, earlier);
      reader.read({later_rows + first, size}, later);
    };
    Directions seen(keys.readers.size());
    seen.observe(simd, keys, size, read, changed + first);
    return seen;
  };
  Directions all = observe(rows + 1, 0, count);
  // A pair of neighbours may straddle two clusters, so one half in order is enough.
  for (const Directions& half :
       {observe(neighbours, 0, count / 2), observe(neighbours, count / 2, count - count / 2)}) {
    sample.clustered |= half.consistent();
    all.add(half);
  }
  sample.sorted = all.consistent();
  sample.repeat_share =
      static_cast<double>(std::count(changed, changed + count, 0)) / static_cast<double>(count + 1);
}

/// The layout that the sampled rows would get. A dictionary that will be interned counts as
/// nothing.
KeyLayout sample_layout(const KeyColumns& keys, const std::vector<ColumnRange>& ranges,
                        bool nulls_equal) {
  std::vector<Domain> kept_domains;
  std::vector<ColumnRange> kept_ranges;
  bool has_large_dictionary = false;
  for (std::size_t c = 0; c < ranges.size(); ++c) {
    if (worth_interning(keys.columns[c])) continue;
    has_large_dictionary |= is_dictionary(keys.columns[c]);
    kept_domains.push_back(keys.readers[c].domain());
    kept_ranges.push_back(ranges[c]);
  }
  KeyLayout layout = choose_layout(kept_domains, kept_ranges, nulls_equal);
  if (has_large_dictionary) layout.span.reset();  // A direct table would have to intern it.
  return layout;
}

}  // namespace

KeySample sample_keys(const Context& context, const KeyColumns& keys, bool nulls_equal,
                      std::size_t size) {
  const auto rows = static_cast<double>(keys.rows);
  if (size == 0) return {.span = 0, .sorted = true};
  const Buffer<RowId> picked = spread_rows(context, keys.rows, size);
  // The ends of sorted keys give their exact range, and rows that were appended come last.
  picked[size - 1] = static_cast<RowId>(keys.rows - 1);
  picked[0] = 0;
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
      widen_range(simd, keys.readers[c].domain(), values, ranges[c]);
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
                   .hashed = layout.form == KeyLayout::Form::hashed,
                   .hashes = hashes};
  sample_order(simd, keys, picked, sample);
  const KeyCounts counts = count_keys(context, hashes, static_cast<double>(size) / rows);
  // Spread rows seldom meet in a short run of equal keys; neighbours do. Where keys lie in runs,
  // counting those is also safer under skew, as far as the sample met its keys only once.
  const double runs = rows * (1 - sample.repeat_share);
  const bool in_runs = sample.sorted || (sample.clustered && sample.repeat_share > 0.25);
  sample.distinct =
      std::min(runs, std::max(counts.distinct, in_runs ? runs * (1 - counts.common_share) : 0));
  sample.common_share = counts.common_share;
  return sample;
}

}  // namespace rabbet::cpu
