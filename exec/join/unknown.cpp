#include "exec/join/unknown.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "exec/batches.hpp"
#include "exec/join/existence.hpp"

namespace rabbet {
namespace {

/// Splits both sides by their NULLs, one key at a time, until each pair of parts needs only a plain
/// semi join on the keys that both have. A row takes part in at most 2^keys of those joins.
class NullPatterns {
 public:
  NullPatterns(const Engine& engine, JoinSpec spec, Mask unknown)
      : engine_(engine), spec_(std::move(spec)), unknown_(std::move(unknown)) {}

  /// The left table's last column holds each row's number. `known` are the keys before `key` that
  /// neither side has NULLs in.
  void visit(const Table& left, const Table& right, std::size_t key,
             std::vector<std::size_t> known) const {
    if (left.rows() == 0 || right.rows() == 0) return;
    if (key == spec_.keys.left.size())
      return known.size() < key ? join(left, right, known) : void();
    const auto [left_null, left_known] = split(left, spec_.keys.left[key]);
    const auto [right_null, right_known] = split(right, spec_.keys.right[key]);
    visit(left_null, right, key + 1, known);
    visit(left_known, right_null, key + 1, known);
    known.push_back(key);
    visit(left_known, right_known, key + 1, std::move(known));
  }

 private:
  std::pair<Table, Table> split(const Table& table, std::size_t column) const {
    const Mask nulls = engine_.ops.nulls(engine_.context, table.column(column));
    if (nulls.empty()) return {Table{table.schema}, table};
    return {filter_rows(engine_, table, nulls, true), filter_rows(engine_, table, nulls, false)};
  }

  void join(const Table& left, const Table& right, const std::vector<std::size_t>& known) const {
    JoinSpec spec{.kind = JoinKind::semi, .conditions = spec_.conditions};
    for (const std::size_t key : known) {
      for (const Side side : both_sides) spec.keys[side].push_back(spec_.keys[side][key]);
    }
    const Hints hints;
    PlannedJoin planned(engine_, JoinJob::of(std::move(spec), left, right), hints);
    const std::size_t numbers[] = {left.schema.fields.size() - 1};
    for (const Batch& batch :
         filter_rows(engine_, left.select(numbers), matched_rows(planned), true).batches) {
      const Array& rows = batch.columns[0];
      const Buffer<RowId> list(const_cast<RowId*>(rows.values<RowId>().data()), rows.length, {});
      engine_.ops.mark(engine_.context, Selection::list(list), unknown_);
    }
  }

  const Engine& engine_;
  JoinSpec spec_;
  Mask unknown_;
};

Table with_row_numbers(const Engine& engine, Table table) {
  const auto numbers = engine.ops.make<RowId>(engine.context.working, table.rows());
  engine.ops.write_rows(engine.context, Selection::run(0, numbers.size()), 0, numbers);
  table.schema.fields.push_back({"row", type_of<RowId>()});
  std::size_t first = 0;
  for (Batch& batch : table.batches) {
    batch.columns.push_back(Array::of(numbers.slice(first, batch.rows)));
    first += batch.rows;
  }
  return table;
}

}  // namespace

Mask unknown_rows(const Engine& outer, const JoinJob& whole) {
  if (!is_three_valued(whole.spec) || whole.tables.right.rows() == 0) return {};
  const Engine engine = outer.intermediate();
  JoinSpec spec = whole.spec;
  spec.outputs.clear();
  const JoinJob job = JoinJob::of(std::move(spec), whole.tables.left, whole.tables.right);
  const std::size_t rows = job.tables.left.rows();
  const auto nulls = [&](Side side, std::size_t column) {
    return engine.ops.nulls(engine.context, job.tables[side].column(column));
  };
  const auto has_nulls = [&](Side side) {
    return std::ranges::any_of(job.spec.keys[side],
                               [&](std::size_t key) { return !nulls(side, key).empty(); });
  };
  if (job.spec.keys.left.size() == 1 && job.spec.conditions.empty()) {
    return has_nulls(Side::right) ? engine.ops.filled_mask(engine.context, rows, true)
                                  : nulls(Side::left, job.spec.keys.left[0]);
  }
  if (!has_nulls(Side::right) && !has_nulls(Side::left)) return {};
  Mask unknown = engine.ops.filled_mask(engine.context, rows);
  NullPatterns(engine, job.spec, unknown)
      .visit(with_row_numbers(engine, job.tables.left), job.tables.right, 0, {});
  return unknown;
}

}  // namespace rabbet
