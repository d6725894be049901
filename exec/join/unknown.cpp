#include "exec/join/unknown.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "exec/batches.hpp"
#include "exec/join/existence.hpp"

namespace rabbet {
namespace {

/// For `join_null_patterns`. The left table's last column holds each row's number.
class TableParts {
 public:
  TableParts(const Engine& engine, const JoinSpec& whole, Mask unknown)
      : engine_(engine), whole_(whole), unknown_(std::move(unknown)) {}

  std::pair<Table, Table> split(const Table& table, std::size_t column) const {
    const Mask nulls = engine_.ops.nulls(engine_.context, table.column(column));
    if (nulls.empty()) return {Table{table.schema}, table};
    Table null = filter_rows(engine_, table, nulls, true);
    // Leaving a few NULLs in saves a copy of the rest. With many keys they would multiply the
    // parts.
    const bool leave_in = whole_.keys.left.size() <= 3 && null.rows() < table.rows() / 4;
    return {std::move(null), leave_in ? table : filter_rows(engine_, table, nulls, false)};
  }

  void join(const Table& left, const Table& right, JoinSpec spec) const {
    spec.may_split = whole_.may_split;
    const Hints hints;
    PlannedJoin planned(engine_, JoinJob::of(std::move(spec), left, right), hints);
    const std::size_t numbers[] = {left.schema.fields.size() - 1};
    for (const Batch& batch :
         filter_rows(engine_, left.select(numbers), matched_rows(planned), true).batches) {
      engine_.ops.mark(engine_.context, Selection::list(as_buffer<RowId>(batch.columns[0])),
                       unknown_);
    }
  }

  Table with_partners(const Table& rows, const Table& others,
                      const Sides<std::vector<std::size_t>>& keys) const {
    const Hints hints;
    PlannedJoin planned(engine_, JoinJob::of({.kind = JoinKind::semi, .keys = keys}, rows, others),
                        hints);
    return filter_rows(engine_, rows, matched_rows(planned), true);
  }

 private:
  const Engine& engine_;
  const JoinSpec& whole_;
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
  if (has_simple_unknowns(job.spec)) {
    return has_nulls(Side::right) ? engine.ops.filled_mask(engine.context, rows, true)
                                  : nulls(Side::left, job.spec.keys.left[0]);
  }
  if (!has_nulls(Side::right) && !has_nulls(Side::left)) return {};
  Mask unknown = engine.ops.filled_mask(engine.context, rows);
  join_null_patterns(TableParts(engine, job.spec, unknown), job.spec,
                     with_row_numbers(engine, job.tables.left), job.tables.right);
  return unknown;
}

}  // namespace rabbet
