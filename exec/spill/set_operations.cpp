#include "exec/spill/set_operations.hpp"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "exec/aggregate/spec.hpp"
#include "exec/first_columns.hpp"
#include "exec/groups.hpp"
#include "exec/spill/copies.hpp"
#include "exec/spill/grouped.hpp"

namespace rabbet {
namespace {

/// The rows of two inputs in turn, in one schema.
class Appended final : public StreamedWork {
 public:
  /// A `marker` is one more column, which is NULL for the second input alone.
  Appended(const Room& room, StreamInput a, StreamInput b, Schema schema, bool marker)
      : room_(room),
        schema_(std::move(schema)),
        columns_(first_columns(schema_.fields.size())),
        feeds_{{room, std::move(a), columns_}, {room, std::move(b), columns_}} {
    if (marker) schema_.fields.push_back({"first", type_of<std::uint64_t>()});
  }

  Schema schema() const override { return schema_; }

  Generator<Batch> rows(std::size_t most_rows) override {
    for (const Side side : both_sides) {
      const auto convert = [this, side](const Engine& engine, const Batch& rows) {
        return converted(engine, rows, side);
      };
      Generator<Batch> batches = transformed(room_, feeds_[side], 0, most_rows, convert);
      while (auto batch = batches.next()) co_yield std::move(*batch);
    }
  }

  Plan plan() const override {
    Plan plan = single_pass_plan(room_.engine(), "union all",
                                 feeds_.left.seen().rows + feeds_.right.seen().rows,
                                 "No rows are compared.", {});
    room_.report(plan);
    return plan;
  }

 private:
  Batch converted(const Engine& engine, const Batch& rows, Side side) const {
    const Operators& ops = engine.ops;
    Batch batch = Copier(room_, rows).take(engine.context, Selection::run(0, rows.rows));
    for (const std::size_t c : columns_) {
      batch.columns[c] = ops.cast(engine.context, batch.columns[c], schema_.fields[c].type);
    }
    if (schema_.fields.size() == columns_.size()) return batch;
    batch.columns.push_back(
        side == Side::left
            ? ops.row_numbers(engine.context, 0, rows.rows)
            : ops.gather(engine.context, {schema_.fields.back().type, {}})
                  ->take(engine.context, ops.missing_rows(engine.context, rows.rows)));
    return batch;
  }

  const Room& room_;
  Schema schema_;
  std::vector<std::size_t> columns_;
  Sides<Feed> feeds_;
};

/// Intersect and difference: counts each row on each side, then repeats it as the counts say.
class Counted final : public StreamedWork {
 public:
  Counted(const Room& room, SetOperation operation, bool all, Feed both, const Hints& hints)
      : room_(room),
        operation_(operation),
        all_(all),
        columns_(first_columns(both.schema().fields.size() - 1)) {
    AggregateSpec spec{.keys = columns_, .input = both.schema()};
    spec.aggregates = {{AggregateFunction::count, columns_.size()}, {AggregateFunction::count}};
    schema_ = spec.partial = spec.input.select(columns_);
    spec.partial.fields.resize(columns_.size() + 2, {"count", type_of<std::int64_t>()});
    spec.result = spec.partial;
    counts_ = feed_aggregate(room, std::string(to_string(operation)) + (all ? " all" : ""),
                             std::move(both), std::move(spec), hints);
  }

  Schema schema() const override { return schema_; }
  Plan plan() const override { return counts_->plan(); }

  Generator<Batch> rows(std::size_t most_rows) override {
    Generator<Batch> groups = counts_->rows(max_rows);
    while (const auto batch = groups.next()) {
      Table values{schema_};
      values.batches.push_back(batch->select(columns_));
      Generator<Buffer<RowId>> lists = repeats(*batch);
      while (const auto rows = lists.next()) {
        const Selection placed =
            Selection::sorted(backend_rows(room_.ops(), room_.context(), *rows).rows);
        Generator<Batch> batches = copy_out(room_, values, placed, most_rows);
        while (auto out = batches.next()) co_yield std::move(*out);
      }
    }
  }

 private:
  std::int64_t copies(std::int64_t m, std::int64_t n) const {
    if (!all_) m = std::min<std::int64_t>(m, 1);
    return operation_ == SetOperation::intersect ? std::min(m, n) : m - n;
  }

  /// Each group's row, as often as it is due. This runs on the host, whatever the backend.
  Generator<Buffer<RowId>> repeats(const Batch& groups) const {
    Context host = room_.context();
    host.home = Location::host;
    const Array first_counts = deliver(host, groups.columns[columns_.size()]);
    const Array total_counts = deliver(host, groups.columns[columns_.size() + 1]);
    const auto firsts = first_counts.values<std::int64_t>();
    const auto totals = total_counts.values<std::int64_t>();
    const auto list = room_.context().allocate<RowId>(room_.batch_rows(0));
    std::size_t size = 0;
    for (RowId row = 0; row < groups.rows; ++row) {
      for (auto due = copies(firsts[row], totals[row] - firsts[row]); due > 0; --due) {
        list[size++] = row;
        if (size == list.size()) co_yield list.slice(0, std::exchange(size, 0));
      }
    }
    if (size > 0) co_yield list.slice(0, size);
  }

  const Room& room_;
  SetOperation operation_;
  bool all_;
  std::vector<std::size_t> columns_;
  Schema schema_;
  std::unique_ptr<StreamedWork> counts_;
};

Generator<Batch> all_rows(std::unique_ptr<StreamedWork> work) {
  Generator<Batch> batches = work->rows(max_rows);
  while (auto batch = batches.next()) co_yield std::move(*batch);
}

}  // namespace

std::unique_ptr<StreamedWork> streamed_set_operation(const Room& room, SetOperation operation,
                                                     StreamInput a, StreamInput b, bool all,
                                                     const Hints& hints) {
  const Schema schema = set_operation_schema(operation, a.schema(), b.schema(), all);
  const bool is_union = operation == SetOperation::unite;
  auto appended = std::make_unique<Appended>(room, std::move(a), std::move(b), schema, !is_union);
  if (is_union && all) {
    single_pass_plan(room.engine(), "union all", 0, {}, hints);  // Refuses what cannot apply.
    return appended;
  }
  const Schema fed = appended->schema();
  Feed both(room, fed, all_rows(std::move(appended)));
  if (!is_union) return std::make_unique<Counted>(room, operation, all, std::move(both), hints);
  return feed_distinct(room, "union", std::move(both), first_columns(schema.fields.size()), hints);
}

BatchStream set_operation_batches(SetOperation operation, StreamInput a, StreamInput b, bool all,
                                  const RunOptions& options, std::size_t batch_rows) {
  return stream_call(options.hints, options.resources, Locations::streamed(a, &b), batch_rows,
                     [&](const Room& room) {
                       return streamed_set_operation(room, operation, std::move(a), std::move(b),
                                                     all, options.hints);
                     });
}

}  // namespace rabbet
