#include "exec/join/extremes.hpp"

#include <atomic>
#include <utility>

#include "exec/batches.hpp"
#include "exec/bounds.hpp"
#include "exec/groups.hpp"

namespace rabbet {
namespace {

/// Testing this many pairs for each input row costs about as much as the reduction.
constexpr std::uint64_t affordable_pairs = 4;

// The figures are exact, since a sample can miss the one key that makes the join quadratic.
bool has_too_many_pairs(const PlannedJoin& join, const KeyTable& table) {
  const Engine engine = join.engine().intermediate();
  const JoinJob& job = join.job();
  const Table keys = job.keys(join.probe_side());
  const std::uint64_t limit = affordable_pairs * (job.tables.left.rows() + job.tables.right.rows());
  if (std::uint64_t{table.heaviest().count} * keys.rows() <= limit) return false;
  std::atomic<std::uint64_t> pairs = 0;
  for_each_batch(engine, keys, [&](const Batch& batch, std::size_t) {
    if (pairs <= limit) pairs += table.probe(engine.context, batch, false)->size();
  });
  return pairs > limit;
}

}  // namespace

Table extreme_right_rows(const Engine& engine, const JoinJob& job) {
  const Table& right = job.tables.right;
  const auto& [column, op] = job.spec.conditions[0];
  const Grouping groups = find_groups(engine, "extremes", job.keys(Side::right)).grouping;
  const Mask kept = engine.ops.filled_mask(engine.context, right.rows());
  for (const Selection& rows : deciding_rows(engine, groups, right.column(column.right), op))
    engine.ops.mark(engine.context, rows, kept);
  return filter_rows(engine, right, kept, true);
}

std::shared_ptr<KeyTable> reduce_to_extremes(PlannedJoin& join, std::shared_ptr<KeyTable> table) {
  const JoinJob& job = join.job();
  if (!extremes_decide(job.spec) || !has_too_many_pairs(join, *table)) return table;
  const Stopwatch stopwatch;
  const Engine engine = join.engine().intermediate();
  const bool rebuild = join.build_side() == Side::right;
  if (rebuild) table.reset();
  Table extremes = extreme_right_rows(engine, job);
  Step step{.depth = 1,
            .label = "Extremes of right",
            .rows = extremes.rows(),
            .seconds = stopwatch.seconds()};
  join.replace_right(std::move(extremes), std::move(step));
  if (!rebuild) return table;
  return ProfiledKeys(engine, job.keys(Side::right), job.spec.nulls_equal)
      .build(Strategy::hash, TableContent::rows);
}

}  // namespace rabbet
