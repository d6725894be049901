#include "exec/join/where_index.hpp"

#include <algorithm>
#include <bit>
#include <string>
#include <utility>

namespace rabbet {
namespace {

/// Probe rows whose boxes are held at once.
constexpr std::size_t block_rows = 128;

/// Sorting by an earlier kind of condition narrows a search more.
int weakness(const BoundCondition& condition) {
  return condition.op == Comparison::eq ? 0 : condition.op == Comparison::ne ? 2 : 1;
}

/// The ranks of the values for which `probe value <op> value` holds, given those that equal it.
BoxTree::Interval passing_ranks(Comparison op, BoxTree::Range equal, RowId size) {
  switch (op) {
    case Comparison::eq: return {equal};
    case Comparison::ne: return {{0, size}, equal};
    case Comparison::lt: return {{equal.high, size}};
    case Comparison::le: return {{equal.low, size}};
    case Comparison::gt: return {{0, equal.low}};
    default: return {{0, equal.high}};
  }
}

Buffer<RowId> sorted_rows(const Engine& engine,
                          const std::vector<std::pair<std::string, Column>>& columns,
                          std::size_t count) {
  if (count == 0) return {};
  return engine.ops
      .top_rows(engine.context, Table::of(columns), std::vector<bool>(columns.size()), count)
      .rows;
}

}  // namespace

WhereIndex::WhereIndex(const Engine& engine, const JoinJob& job, Side build,
                       std::shared_ptr<const KeyTable> table)
    : engine_(engine), table_(std::move(table)), probe_keys_(job.spec.keys[other(build)]) {
  std::vector<BoundCondition> conditions = job.spec.conditions;
  std::ranges::stable_sort(conditions, {}, weakness);
  const Buffer<RowId> names = name_keys(job.keys(build));
  std::vector<std::pair<std::string, Column>> order{{"", Array::of(names)}};
  for (const BoundCondition& condition : conditions) {
    const Column values = job.tables[build].column(condition.column[build]);
    axes_.push_back(make_axis(condition.column[other(build)], condition.op_against(build), values));
    order.emplace_back("", values);
  }
  rows_ = sorted_rows(engine_, order, names.size());
  keys_ = engine_.context.allocate<RowId>(names.size());
  std::ranges::transform(rows_, keys_.begin(), [&](RowId row) { return names[row]; });
  tree_ = std::make_unique<BoxTree>(engine_.context, place_points(), axes_.size());
}

/// A key's name is its first build row, or `no_row` if it has none.
Buffer<RowId> WhereIndex::name_keys(const Matches& matches, std::size_t rows) const {
  const Context& context = engine_.context;
  const auto names = context.allocate<RowId>(rows);
  std::ranges::fill(names, no_row);
  const auto firsts = matches.window(context, 0, 1, engine_.ops.filled_mask(context, rows));
  if (firsts->size() == 0) return names;
  const RowPairs pairs = firsts->pairs(context, 0, firsts->size());
  for (std::size_t i = 0; i < pairs.size(); ++i) names[pairs.probe[i]] = pairs.build[i];
  return names;
}

Buffer<RowId> WhereIndex::name_keys(const Table& keys) const {
  const auto names = engine_.context.allocate<RowId>(keys.rows());
  const std::size_t step = engine_.batch_rows(keys.rows());
  RowId* out = names.data();
  for (const Batch& batch : keys.batches) {
    for (std::size_t first = 0; first < batch.rows; first += step) {
      engine_.context.check_stop();
      const Batch part = batch.slice(first, std::min(step, batch.rows - first));
      const auto matches = table_->probe(engine_.context, part, false);
      out = std::copy_n(name_keys(*matches, part.rows).data(), part.rows, out);
    }
  }
  return names;
}

WhereIndex::Axis WhereIndex::make_axis(std::size_t probe_column, Comparison op,
                                       const Column& values) const {
  const Operators& ops = engine_.ops;
  const std::size_t nulls = ops.count(engine_.context, ops.nulls(engine_.context, values));
  return {probe_column, op, sorted_rows(engine_, {{"", values}}, values.rows() - nulls),
          ops.pair_filter(values, Comparison::gt), ops.pair_filter(values, Comparison::ge)};
}

Buffer<RowId> WhereIndex::place_points() const {
  const auto points = engine_.context.allocate<RowId>(rows_.size());
  for (RowId point = 0; point < rows_.size(); ++point) points[rows_[point]] = point;
  const auto coordinates = engine_.context.allocate<RowId>(rows_.size() * axes_.size());
  std::ranges::fill(coordinates, no_row);
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    const Buffer<RowId>& ranked = axes_[axis].ranked;
    for (RowId rank = 0; rank < ranked.size(); ++rank)
      coordinates[points[ranked[rank]] * axes_.size() + axis] = rank;
  }
  return coordinates;
}

/// For each row, how many of the axis's first values pass the test. All rows take each step of a
/// binary search together, so that the join's own filters can compare any types.
Buffer<RowId> WhereIndex::count_passing(const Axis& axis, const PairFilter& test,
                                        const Array& values) const {
  const Context& context = engine_.context;
  const std::size_t size = axis.ranked.size();
  const auto counts = context.allocate<RowId>(values.length);
  const auto tried = context.allocate<RowId>(values.length);
  const RowPairs pairs{Selection::run(0, values.length), Selection::list(tried)};
  std::ranges::fill(counts, 0);
  for (std::size_t step = std::bit_floor(size); step > 0; step /= 2) {
    const auto next = [&](std::size_t i) {
      return static_cast<RowId>(std::min(counts[i] + step, size));
    };
    for (std::size_t i = 0; i < values.length; ++i) tried[i] = axis.ranked[next(i) - 1];
    const Selection passed = test.filter(context, values, pairs).probe;
    for (std::size_t i = 0; i < passed.size; ++i) counts[passed[i]] = next(passed[i]);
  }
  return counts;
}

void WhereIndex::bound_axis(std::size_t axis, const Array& values,
                            std::span<BoxTree::Interval> boxes) const {
  using enum Comparison;
  const Axis& of = axes_[axis];
  // An inequality needs only one end of the equal values.
  const Buffer<RowId> low =
      count_passing(of, of.op == lt || of.op == ge ? *of.not_below : *of.above, values);
  const Buffer<RowId> high =
      of.op == eq || of.op == ne ? count_passing(of, *of.not_below, values) : low;
  const Mask nulls = engine_.ops.nulls(engine_.context, values);
  for (std::size_t i = 0; i < values.length; ++i) {
    boxes[i * axes_.size() + axis] =
        !nulls.empty() && nulls[i] != 0
            ? BoxTree::Interval()
            : passing_ranks(of.op, {low[i], high[i]}, static_cast<RowId>(of.ranked.size()));
  }
}

std::unique_ptr<Matches> WhereIndex::key_matches(const Batch& probe, std::size_t first,
                                                 std::size_t count) const {
  return table_->probe(engine_.context, probe.select(probe_keys_).slice(first, count), false);
}

void WhereIndex::for_each_box(const Batch& probe, std::size_t first, std::size_t count,
                              FunctionRef<void(std::size_t, const BoxTree::Box&)> use) const {
  const std::size_t axes = axes_.size();
  std::vector<BoxTree::Interval> boxes(std::min(count, block_rows) * axes);
  for (const std::size_t end = first + count; first < end; first += block_rows) {
    engine_.context.check_stop();
    const std::size_t rows = std::min(block_rows, end - first);
    for (std::size_t axis = 0; axis < axes; ++axis)
      bound_axis(axis, probe.columns[axes_[axis].probe_column].slice(first, rows), boxes);
    const Buffer<RowId> names = name_keys(*key_matches(probe, first, rows), rows);
    for (std::size_t i = 0; i < rows; ++i) {
      if (names[i] == no_row) continue;
      const auto [low, high] = std::equal_range(keys_.begin(), keys_.end(), names[i]);
      const BoxTree::Range points{static_cast<RowId>(low - keys_.begin()),
                                  static_cast<RowId>(high - keys_.begin())};
      use(first + i, {points, std::span(boxes).subspan(i * axes, axes)});
    }
  }
}

}  // namespace rabbet
