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
    directions.observe(simd, keys, count, read, changed);
  }
  sample.sorted = directions.consistent();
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
                   .hashed = layout.form == KeyLayout::Form::hashed};
  sample_order(simd, keys, picked, sample);
  // Spread rows seldom meet in a short run of equal keys; neighbours do.
  sample.distinct = std::min(estimate_distinct(context, hashes, static_cast<double>(size) / rows),
                             rows * (1 - sample.repeat_share));
  return sample;
}

}  // namespace rabbet::cpu
