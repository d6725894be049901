// The first row of each key, where each key has four rows.

#include <algorithm>
#include <cstdint>
#include <vector>

#include "bench/suite.hpp"
#include "rabbet/kernels.hpp"

namespace rabbet::bench {
namespace {

constexpr std::size_t copies = 4;

Job distinct_job(Strategy strategy, std::size_t rows, RunOptions options) {
  const Input keys =
      data_for({.left_rows = 0,
                .right_rows = rows,
                .density = strategy == Strategy::direct ? 0.5 : 0,
                .duplicates = copies,
                .order = strategy == Strategy::merge ? RowOrder::sorted : RowOrder::shuffled,
                .payload_columns = 0})
          .right;
  options.hints.strategy = strategy;
  const auto values = keys.table().batches[0].columns[0].values<std::int64_t>();
  std::vector<std::int64_t> kept;
  const Input input = placed(keys.table(), options);
  for (const RowId row : copy_to(Location::host, distinct_rows(input, options)))
    kept.push_back(values[row]);
  std::ranges::sort(kept);
  expect(kept.size() == rows / copies && std::ranges::adjacent_find(kept) == kept.end(),
         "one row for each key");
  return {.run = [=] { distinct_rows(input, options); },
          .rows = rows,
          .bytes = values.size_bytes() + kept.size() * sizeof(RowId)};
}

void add_distinct(const Settings& settings) {
  const std::pair<const char*, Strategy> variants[] = {{"distinct/hash", Strategy::hash},
                                                       {"distinct/direct", Strategy::direct},
                                                       {"distinct/stream", Strategy::merge}};
  for (const std::size_t rows : kernel_sizes) {
    for (const auto& [name, strategy] : variants) {
      add_kernel(settings, name, rows, std::bind_front(distinct_job, strategy, rows));
    }
  }
}

const Suite suite(add_distinct);

}  // namespace
}  // namespace rabbet::bench
