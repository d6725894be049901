// Aggregates, set operations, top_k and ANY, on the right side of a generated workload.

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include "bench/suite.hpp"
#include "rabbet/aggregate.hpp"
#include "rabbet/compare.hpp"
#include "rabbet/set_operations.hpp"
#include "rabbet/top_k.hpp"

namespace rabbet::bench {
namespace {

constexpr std::size_t word = sizeof(std::int64_t);

/// "key_0", with `copies` rows for each key, and "right_0", the row number.
Table keyed_rows(std::size_t rows, std::size_t copies, Strategy strategy = Strategy::hash) {
  return data_for({.left_rows = 0,
                   .right_rows = rows,
                   .density = strategy == Strategy::direct ? 0.5 : 0,
                   .duplicates = static_cast<double>(copies),
                   .order = strategy == Strategy::merge ? RowOrder::sorted : RowOrder::shuffled})
      .right;
}

std::vector<std::int64_t> integers(const Column& column) {
  std::vector<std::int64_t> values;
  for (const Array& chunk : column.chunks) {
    const auto part = chunk.values<std::int64_t>();
    values.insert(values.end(), part.begin(), part.end());
  }
  return values;
}

Job sum_job(Strategy strategy, std::size_t rows, std::size_t copies, RunOptions options) {
  const Table table = keyed_rows(rows, copies, strategy);
  options.hints.strategy = strategy;
  const auto run = [=] {
    return aggregate(table, {"key_0"}, {{"sum", AggregateFunction::sum, "right_0"}}, options);
  };
  const auto sums = integers(run().column("sum"));
  expect(sums.size() == rows / copies && static_cast<std::size_t>(std::reduce(
                                             sums.begin(), sums.end())) == rows * (rows - 1) / 2,
         "a sum for each key, which together count every row");
  return {.run = run, .rows = rows, .bytes = 2 * word * (rows + sums.size())};
}

/// The second table is the first one's later half.
Job set_job(SetOperation operation, bool all, std::size_t rows, const RunOptions& options) {
  const std::size_t key[] = {0};
  const Table a = keyed_rows(rows, 1).select(key), b = a.slice(rows / 2, rows / 2);
  const auto run = [=] { return set_operation(operation, a, b, all, options); };
  const Table right = operation == SetOperation::unite       ? a
                      : operation == SetOperation::intersect ? b
                                                             : a.slice(0, rows / 2);
  expect(integers(run().column(0)) == integers(right.column(0)), "the rows of the set operation");
  return {.run = run, .rows = rows + b.rows(), .bytes = word * (rows + b.rows() + right.rows())};
}

Job top_job(std::size_t rows, std::size_t k, const RunOptions& options) {
  const Table table = keyed_rows(rows, 1);
  const auto run = [=] { return top_k(table, {{"key_0"}}, k, 0, options); };
  auto keys = integers(table.column("key_0"));
  std::ranges::nth_element(keys, keys.begin() + static_cast<std::ptrdiff_t>(k - 1));
  keys.resize(k);
  std::ranges::sort(keys);
  expect(integers(run().column("key_0")) == keys, "the least keys, in order");
  return {.run = run, .rows = rows, .bytes = word * (rows + 3 * k)};
}

Job any_job(std::size_t rows, const RunOptions& options) {
  const Column values = keyed_rows(rows, 1).column("right_0");
  const auto run = [=] { return compare_any(values, Comparison::lt, values, options); };
  const Result passed =
      aggregate(Table::of({{"any", run()}}), {}, {{"rows", AggregateFunction::sum, "any"}});
  expect(integers(passed.column(0))[0] == static_cast<std::int64_t>(rows - 1),
         "true for all but the greatest value");
  return {.run = run, .rows = 2 * rows, .bytes = 2 * word * rows};
}

void add_operations(const Settings& settings) {
  using enum Strategy;
  using enum SetOperation;
  for (const std::size_t rows : kernel_sizes) {
    const auto add_job = [&](const std::string& name, auto job, auto... arguments) {
      add_kernel(settings, name, rows, std::bind_front(job, arguments...));
    };
    add_job("aggregate/hash", sum_job, hash, rows, 16);
    add_job("aggregate/hash_few_groups", sum_job, hash, rows, rows / 100);
    add_job("aggregate/hash_many_groups", sum_job, hash, rows, 2);
    add_job("aggregate/direct", sum_job, direct, rows, 16);
    add_job("aggregate/stream", sum_job, merge, rows, 16);
    add_job("set/union", set_job, unite, false, rows);
    add_job("set/intersect", set_job, intersect, false, rows);
    add_job("set/difference_all", set_job, difference, true, rows);
    add_job("top_k/first_100", top_job, rows, 100);
    add_job("top_k/every_row", top_job, rows, rows);
    add_job("compare/any", any_job, rows);
  }
}

const Suite suite(add_operations);

}  // namespace
}  // namespace rabbet::bench
