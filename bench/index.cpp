// Building and searching an `Index`, and joins that search one.

#include "rabbet/index.hpp"

#include <algorithm>
#include <string>

#include "bench/suite.hpp"
#include "rabbet/kernels.hpp"

namespace rabbet::bench {
namespace {

enum class Search : std::uint8_t { point, prefix, range };

struct Variant {
  const char* name;
  IndexKind kind;
  Search search = Search::point;
  KeyType key_type = KeyType::int64;
};

constexpr Variant variants[] = {
    {"hash", IndexKind::hash},
    {"sorted", IndexKind::sorted},
    {"sorted_text", IndexKind::sorted, Search::point, KeyType::text},
    {"sorted_prefix", IndexKind::sorted, Search::prefix},
    {"sorted_range", IndexKind::sorted, Search::range},
};

const WorkloadData& keys_for(const Variant& variant, std::size_t rows) {
  return data_for({.left_rows = 1'000'000, .right_rows = rows, .key_type = variant.key_type});
}

/// For a prefix, the index has the row number as a second key column.
Job search_job(const Variant& variant, std::size_t rows, bool building, const RunOptions& run) {
  const WorkloadData& data = keys_for(variant, rows);
  const std::vector<std::string> on =
      variant.search == Search::prefix ? std::vector<std::string>{} : data.options.on;
  const auto build = [=, table = Input(data.right)] {
    return Index(table, on, {variant.kind, run.hints, run.resources});
  };
  const auto search = [=, index = build(), keys = Input(data.left.column(0))] {
    return variant.search == Search::range
               ? index.range_indices(keys, keys, {.hints = run.hints, .resources = run.resources})
               : index.lookup_indices(keys, {.hints = run.hints, .resources = run.resources});
  };
  expect(
      std::ranges::equal(
          search().right,
          join_indices(data.left, data.right, {.on = data.options.on, .order = Order::left}).right),
      "the rows found");
  if (building) return {.run = build, .rows = rows, .bytes = rows * 32};
  return {.run = search, .rows = data.left.rows(), .bytes = data.left.rows() * 16};
}

constexpr std::size_t outer_rows = 10'000'000;

struct Driver {
  const char* name;
  Hints hints;
};

/// The outer table is built once for all the benchmarks that use it.
struct Outer {
  Table table = generate({.left_rows = 0, .right_rows = outer_rows}).right;
  Index index{table, {"key_0"}, {IndexKind::sorted}};

  static const Outer* shared() {
    static const Outer outer;
    return &outer;
  }
};

/// The subquery's keys are those of some outer rows, whose order is random.
Job semi_job(const Driver& driver, std::size_t rows, std::size_t threads) {
  const Outer* outer = Outer::shared();
  std::vector<RowId> picked(rows);
  for (std::size_t i = 0; i < rows; ++i) picked[i] = static_cast<RowId>(i * 7'654'321 % outer_rows);
  Input subquery = Table::of({{"key_0", gather(outer->table.column(0), picked)}});
  if (driver.hints.build == Side::right) subquery = Index(subquery, {}, {IndexKind::sorted});
  const JoinOptions options{
      .on = {"key_0"}, .how = JoinKind::semi, .hints = driver.hints, .resources = {threads}};
  const Result result = join(outer->index, subquery, options);
  std::ranges::sort(picked);
  auto next = picked.begin();
  expect(result.rows() == rows, "the number of rows");
  for (const Array& chunk : result.column(1).chunks) {
    for (const std::int64_t row : chunk.values<std::int64_t>()) expect(row == *next++, "a row");
  }
  const Plan& plan = result.profile();
  return {.run = [=] { join(outer->index, subquery, options); },
          .rows = rows,
          .bytes = rows * 40,
          .label = std::string(to_string(plan.strategy)) +
                   " build=" + std::string(to_string(plan.build))};
}

void add_indexes(const Settings& settings) {
  for (const std::size_t rows : kernel_sizes) {
    for (const Variant& variant : variants) {
      const std::string name = variant.name;
      add_kernel(settings, "index_lookup/" + name, rows,
                 std::bind_front(search_job, variant, rows, false));
      if (variant.search == Search::range) continue;
      add_kernel(settings, "index_build/" + name, rows,
                 std::bind_front(search_job, variant, rows, true));
    }
  }
  const Driver drivers[] = {
      {"auto", {}},
      {"subquery_drives",
       {.build = Side::left, .strategy = Strategy::index, .distinct_prepass = false}},
      {"distinct_subquery_drives",
       {.build = Side::left, .strategy = Strategy::index, .distinct_prepass = true}},
      {"outer_drives", {.build = Side::right, .strategy = Strategy::index}},
      {"hash", {.strategy = Strategy::hash}},
  };
  const std::size_t threads = settings.threads.value_or(0);
  for (const std::size_t rows : {1'000, 10'000, 100'000, 1'000'000}) {
    for (const Driver& driver : drivers) {
      add("index_semi/subquery:" + short_count(rows) + '/' + driver.name, threads,
          std::bind_front(semi_job, driver, rows, threads));
    }
  }
}

const Suite suite(add_indexes);

}  // namespace
}  // namespace rabbet::bench
