// Whole joins, table in and table out, with planning.

#include <string>

#include "bench/cell.hpp"
#include "bench/join_answer.hpp"
#include "bench/suite.hpp"
#include "rabbet/join.hpp"

namespace rabbet::bench {
namespace {

/// The bytes of the values in the first `count` columns.
std::size_t value_bytes(const Table& table, std::size_t count) {
  std::size_t bytes = 0;
  for (const Batch& batch : table.batches) {
    for (std::size_t i = 0; i < count; ++i) bytes += batch.rows * row_bytes(batch.columns[i]);
  }
  return bytes;
}

std::string describe(const Plan& plan) {
  return std::string(to_string(plan.backend)) + ' ' + std::string(to_string(plan.strategy)) +
         " build=" + std::string(to_string(plan.build)) + (plan.distinct_prepass ? " prepass" : "");
}

void add_join(const Settings& settings, const std::string& name, const Workload& workload) {
  const std::size_t threads = settings.threads.value_or(0);
  add(name, threads, [=] {
    const WorkloadData& data = data_for(workload);
    JoinOptions options = data.options;
    options.hints = settings.hints;
    options.resources.threads = threads;
    const Input left = data.left;
    const Input right = data.right;
    const Result result = join(left, right, options);
    expect_join_answer(result, workload, data);
    return Job{.run = [=] { join(left, right, options); },
               .rows = workload.left_rows + workload.right_rows,
               .bytes = value_bytes(data.left, workload.key_columns) +
                        value_bytes(data.right, workload.key_columns) +
                        value_bytes(result, result.schema.fields.size()),
               .label = describe(result.profile())};
  });
}

/// Shapes that make other joins quadratic. At ten times the rows, the rows a second should fall
/// only by what leaving the cache costs.
void add_hostile_joins(const Settings& settings) {
  const std::pair<const char*, Workload> shapes[] = {
      {"uniform", {.hit_rate = 0.5}},
      {"hot_key", {.hit_rate = 0.5, .hot_share = 0.5}},
      {"one_key", {.hit_rate = 0, .hot_share = 1}},
      {"all_null", {.how = JoinKind::full, .null_share = 1}},
      {"high_bits", {.density = 1, .key_shift = 39, .hit_rate = 0.5}},
      {"not_in_1", {.how = JoinKind::not_in, .hit_rate = 0.5, .null_share = 0.001}},
      {"not_in_2",
       {.how = JoinKind::not_in, .key_columns = 2, .hit_rate = 0.5, .null_share = 1e-4}},
      {"not_in_3",
       {.how = JoinKind::not_in, .key_columns = 3, .hit_rate = 0.5, .null_share = 0.001}},
      {"not_in_4",
       {.how = JoinKind::not_in, .key_columns = 4, .hit_rate = 0.5, .null_share = 0.005}},
  };
  for (auto [name, workload] : shapes) {
    for (const std::size_t rows : {1'000'000, 10'000'000}) {
      workload.left_rows = workload.right_rows = rows;
      add_join(settings, std::string("hostile/") + name + "/rows:" + short_count(rows), workload);
    }
  }
}

void add_joins(const Settings& settings) {
  if (settings.workload) return add_join(settings, "join", *settings.workload);
  for (const NamedWorkload& entry : workloads()) {
    add_join(settings, "join/" + std::string(entry.name), entry.workload);
  }
  add_hostile_joins(settings);
}

const Suite suite(add_joins, /*takes_workload=*/true);

}  // namespace
}  // namespace rabbet::bench
