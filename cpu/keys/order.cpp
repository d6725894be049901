#include "cpu/keys/order.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>

#include "cpu/keys/compare.hpp"
#include "cpu/parallel.hpp"
#include "cpu/simd/dispatch.hpp"

namespace rabbet::cpu {

void Directions::observe(const SimdTable& simd, const KeyColumns& keys, std::size_t count,
                         FunctionRef<void(const ColumnReader&, Values&, Values&)> read,
                         std::uint8_t* __restrict changed) {
  std::fill_n(changed, count, 0);
  Values earlier, later;
  for (std::size_t c = 0; c < seen_.size(); ++c) {
    read(keys.readers[c], earlier, later);
    const int words = keys.readers[c].domain().words;
    if (words > 0 && earlier.status == nullptr && later.status == nullptr) {
      for (int w = 0; w < words; ++w) {
        const Steps steps = simd.search.steps(earlier.words[w], later.words[w], count, changed);
        seen_[c] |= (steps.rise ? rising : 0) | (steps.fall ? falling : 0);
      }
      continue;
    }
    std::int8_t signs[block_rows];
    compare(keys.readers[c].domain(), earlier, later, signs);
    std::uint8_t seen = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const auto sign = static_cast<std::int8_t>(signs[i] & (changed[i] - 1));
      seen |= seen_in(sign);
      changed[i] |= sign != 0 ? 1 : 0;
    }
    seen_[c] |= seen;
  }
}

void Directions::add(const Directions& other) {
  for (std::size_t c = 0; c < seen_.size(); ++c) seen_[c] |= other.seen_[c];
}

bool Directions::consistent() const {
  return std::ranges::all_of(seen_, [](std::uint8_t seen) { return one_direction(seen); });
}

std::vector<ColumnOrder> Directions::orders() const {
  std::vector<ColumnOrder> orders;
  orders.reserve(seen_.size());
  for (const std::uint8_t seen : seen_) {
    orders.push_back({(seen & falling) != 0, (seen & nulls_first) != 0});
  }
  return orders;
}

namespace {

std::optional<Runs> scan_runs(const Context& context, const KeyColumns& keys, bool any_order) {
  const SimdTable& simd = simd_table(context);
  Runs runs{context.allocate<std::uint64_t>(ceil_div(keys.rows, 64)),
            Directions(keys.readers.size())};
  std::atomic<bool> sorted = true;
  std::mutex mutex;
  parallel_ranges(context, keys.rows, morsel_rows, [&](std::size_t start, std::size_t rows) {
    if (!sorted) return;
    Directions directions(keys.readers.size());
    for_each_block(start, rows, [&](std::size_t first, std::size_t count) {
      const std::size_t skip = first == 0 ? 1 : 0;  // The first row has none before it.
      const auto read = [&](const ColumnReader& reader, Values& earlier, Values& later) {
        reader.read(first + skip - 1, count - skip, earlier);
        reader.read(first + skip, count - skip, later);
      };
      std::uint8_t changed[block_rows];
      changed[0] = 1;
      directions.observe(simd, keys, count - skip, read, changed + skip);
      simd.mask_to_bits(changed, count, true, &runs.starts[first / 64]);
    });
    const std::lock_guard lock(mutex);
    runs.directions.add(directions);
    sorted = any_order || runs.directions.consistent();
  });
  return sorted ? std::optional(std::move(runs)) : std::nullopt;
}

}  // namespace

std::optional<Runs> find_runs(const Context& context, const KeyColumns& keys) {
  return scan_runs(context, keys, false);
}

Buffer<std::uint64_t> find_run_starts(const Context& context, const KeyColumns& keys) {
  return scan_runs(context, keys, true).value().starts;
}

}  // namespace rabbet::cpu
