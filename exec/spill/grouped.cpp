#include "exec/spill/grouped.hpp"

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>

#include "core/text.hpp"
#include "exec/aggregate.hpp"
#include "exec/aggregate/spec.hpp"
#include "exec/batches.hpp"
#include "exec/distinct.hpp"
#include "exec/first_columns.hpp"
#include "exec/groups.hpp"
#include "exec/spill/copies.hpp"
#include "exec/spill/reduce.hpp"
#include "exec/spill/sort.hpp"
#include "planner/choice.hpp"

namespace rabbet {
namespace {

/// Gives its rows from `parts`, which have one more column: the number of each row's first input.
class Grouped : public StreamedWork {
 public:
  Grouped(const Room& room, std::string operation, Schema schema, Hints hints)
      : room_(room),
        operation_(std::move(operation)),
        schema_(std::move(schema)),
        hints_(std::move(hints)) {}

  Schema schema() const override { return schema_; }

  Generator<Batch> rows(std::size_t most_rows) override {
    const std::size_t columns = schema_.fields.size();
    SpoolPtr unsorted;
    Generator<Batch> batches;
    Generator<Reduced> all = parts();
    while (auto part = all.next()) {
      const Table& table = part->table;
      if (part->whole) {
        batches = copy_out(room_, table.select(first_columns(columns)),
                           Selection::run(0, table.rows()), most_rows);
        while (auto batch = batches.next()) co_yield std::move(*batch);
        co_return;
      }
      if (!unsorted) unsorted = room_.store().make_spool(table.schema);
      append(room_, *unsorted, table);
    }
    const Reordering order{columns, input_rows(), columns, most_rows};
    batches = reordered(room_, std::move(unsorted), order);
    while (auto batch = batches.next()) co_yield std::move(*batch);
  }

  Plan plan() const override {
    const bool split = record_.levels > 0;
    Plan plan;
    plan.backend = room_.ops().backend();
    plan.strategy = split && planner::allows_strategy(hints_, Strategy::partitioned)
                        ? Strategy::partitioned
                        : record_.strategy;
    plan.build = hints_.build.value_or(Side::left);
    plan.operation = operation_;
    plan.reason = std::string("The groups ") + (split ? "do not fit" : "fit") + " in " +
                  format_bytes(room_.limit()) +
                  (split ? ", so they are found by partition and put back in order." : ".");
    plan.candidates = {plan};
    plan.steps = {{0, (split ? "Partitioned " : "Streamed ") + operation_,
                   split ? describe_levels(record_.parts, record_.levels) : ""},
                  scan_step(input_rows())};
    room_.report(plan);
    return plan;
  }

 protected:
  virtual Generator<Reduced> parts() = 0;
  virtual std::uint64_t input_rows() const = 0;

  const Room& room_;
  std::string operation_;
  Schema schema_;
  Hints hints_;
  ReductionRecord record_;
};

class Distinct final : public Grouped {
 public:
  /// Without `with_values` the one column of the result has the rows' numbers.
  Distinct(const Room& room, std::string operation, Feed feed, std::vector<std::size_t> keys,
           const Hints& hints, bool with_values = true)
      : Grouped(room, std::move(operation), feed.schema(), hints),
        feed_(std::move(feed)),
        reduction_(first_rows(room, std::move(keys), hints, record_)) {
    const std::size_t numbers = schema_.fields.size();
    feed_.number();
    if (with_values) return;
    schema_.fields = {feed_.schema().fields[numbers]};
    reduction_.finish = [numbers, step = reduction_.combine](const Table& table, bool) {
      return step(table).select(std::vector{numbers, numbers});
    };
  }

  /// In place of `rows`, if made without values. Marks need no sorting.
  void mark_rows(const Mask& mask) {
    Generator<Reduced> all = parts();
    while (const auto part = all.next()) {
      const std::vector<Batch>& batches = part->table.batches;
      room_.ops().for_each(room_.context(), batches.size(), [&](std::size_t i) {
        room_.ops().mark(room_.context(),
                         room_.ops().rows_from(room_.context(), batches[i].columns[0], 0), mask);
      });
    }
  }

 private:
  Generator<Reduced> parts() override {
    return reduce(room_, std::move(feed_), reduction_, record_);
  }
  std::uint64_t input_rows() const override { return record_.rows; }

  Feed feed_;
  Reduction reduction_;
};

class Aggregation final : public Grouped {
 public:
  /// The spec's input is the feed's.
  Aggregation(const Room& room, std::string operation, Feed feed, AggregateSpec spec,
              const Hints& hints)
      : Grouped(room, std::move(operation), spec.result, hints),
        feed_(std::move(feed)),
        spec_(std::move(spec)) {
    spec_.aggregates.push_back({AggregateFunction::min, feed_.schema().fields.size()});
    feed_.number();
    spec_.input = feed_.schema();
    for (Schema* schema : {&spec_.partial, &spec_.result})
      schema->fields.push_back(spec_.input.fields.back());
  }

 private:
  std::uint64_t input_rows() const override { return feed_.seen().rows; }

  Table run(AggregatePhase phase, const Table& table) {
    const Result result = run_aggregate(room_.engine(), spec_, phase, table, hints_);
    record_.strategy = result.profile().strategy;
    return result;
  }

  Feed partials() {
    double state_bytes = 0;
    for (const Field& field : spec_.partial.fields) state_bytes += field.type->width;
    const auto make = [this](const Engine& engine, const Batch& rows) {
      const Table partial = run_aggregate(room_.engine(), spec_, AggregatePhase::partial,
                                          {spec_.input, {rows}}, hints_);
      return Copier(room_, partial).take(engine.context, Selection::run(0, partial.rows()));
    };
    return {room_, spec_.partial, transformed(room_, feed_, state_bytes, max_rows, make)};
  }

  // Partitioning on the values of `count_distinct` too splits even one group. Each part then counts
  // its own values, and a second pass adds the counts.
  Generator<Reduced> parts() override {
    const bool two_passes = !spec_.distinct_columns.empty();
    Reduction reduction{first_columns(spec_.identity_columns())};
    reduction.may_split = hints_.strategy != Strategy::direct;
    reduction.combine = [&](const Table& table) { return run(AggregatePhase::merge, table); };
    reduction.finish = [&](const Table& table, bool whole) {
      return run(two_passes && !whole ? AggregatePhase::settle : AggregatePhase::finish, table);
    };
    const SpoolPtr settled = room_.store().make_spool(spec_.partial);
    Generator<Reduced> all = reduce(room_, partials(), reduction, record_);
    while (auto part = all.next()) {
      if (two_passes && !part->whole) {
        append(room_, *settled, part->table);
      } else {
        co_yield std::move(*part);
      }
    }
    if (settled->size().rows == 0) co_return;
    reduction.keys.resize(spec_.keys.size());
    reduction.finish = [&](const Table& table, bool) { return run(AggregatePhase::finish, table); };
    all = reduce(room_, Feed(room_, settled), reduction, record_);
    while (auto part = all.next()) {
      part->whole = false;
      co_yield std::move(*part);
    }
  }

  Feed feed_;
  AggregateSpec spec_;
};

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
    counts_.emplace(room, std::string(to_string(operation)) + (all ? " all" : ""), std::move(both),
                    std::move(spec), hints);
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
  std::optional<Aggregation> counts_;
};

Generator<Batch> all_rows(std::unique_ptr<StreamedWork> work) {
  Generator<Batch> batches = work->rows(max_rows);
  while (auto batch = batches.next()) co_yield std::move(*batch);
}

/// Renumbers the spec to the columns that it reads, and returns their old positions.
std::vector<std::size_t> drop_unused_columns(AggregateSpec& spec) {
  std::vector<std::size_t> used;
  const auto renumber = [&](std::size_t& column) {
    const auto position = static_cast<std::size_t>(std::ranges::find(used, column) - used.begin());
    if (position == used.size()) used.push_back(column);
    column = position;
  };
  std::ranges::for_each(spec.keys, renumber);
  std::ranges::for_each(spec.distinct_columns, renumber);
  for (BoundAggregate& aggregate : spec.aggregates) {
    if (aggregate.column) renumber(*aggregate.column);
  }
  return used;
}

}  // namespace

std::unique_ptr<StreamedWork> streamed_distinct(const Room& room, StreamInput input,
                                                std::vector<std::size_t> keys, const Hints& hints) {
  auto columns = first_columns(input.schema().fields.size());
  return std::make_unique<Distinct>(
      room, "distinct", Feed(room, std::move(input), std::move(columns)), std::move(keys), hints);
}

Result bounded_distinct(Call& call, const Table& table, const std::vector<std::size_t>& keys,
                        const Hints& hints) {
  const Room room(call);
  Distinct distinct(room, "distinct", Feed(room, table, keys), first_columns(keys.size()), hints,
                    false);
  const Engine& engine = room.for_result();
  Table firsts{table.schema};
  const auto keep = [&](std::vector<Batch> batches) {
    std::ranges::move(batches, std::back_inserter(firsts.batches));
  };
  // A mask, and the rows that it selects, can be read only by the backend that made them.
  const std::size_t rows = table.rows();
  if (&engine.ops == &room.ops() && rows <= std::min(room.limit() / 4, max_rows)) {
    const Mask mask = room.ops().filled_mask(room.context(), rows);
    distinct.mark_rows(mask);
    const std::size_t step = room.limit() / 16;  // Its list of rows is as large as the mask can be.
    for (std::size_t first = 0; first < rows; first += step) {
      const std::size_t count = std::min(step, rows - first);
      const Selection kept = room.ops().select(room.context(), mask.slice(first, count), true);
      keep(take_rows(engine, table.slice(first, count), kept).batches);
    }
  } else {
    const TableGather gather(engine, table);
    Generator<Batch> batches = distinct.rows(max_rows);
    while (const auto batch = batches.next())
      keep(gather.take(engine.ops.rows_from(engine.context, batch->columns[0], 0)));
  }
  return call.finish({std::move(firsts), distinct.plan()});
}

std::unique_ptr<StreamedWork> streamed_aggregate(const Room& room, StreamInput input,
                                                 const std::vector<std::string>& by,
                                                 const std::vector<Aggregate>& aggregates,
                                                 const Hints& hints) {
  AggregateSpec spec = bind_aggregate(input.schema(), by, aggregates);
  Feed feed(room, std::move(input), drop_unused_columns(spec));
  return std::make_unique<Aggregation>(room, "aggregate", std::move(feed), std::move(spec), hints);
}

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
  return std::make_unique<Distinct>(room, "union", std::move(both),
                                    first_columns(schema.fields.size()), hints);
}

BatchStream distinct_batches(StreamInput input, const std::vector<std::string>& on,
                             const RunOptions& options, std::size_t batch_rows) {
  const auto keys = bind_keys(input.schema(), on);
  return stream_call(options.hints, options.resources, Locations::streamed(input), batch_rows,
                     [&](const Room& room) {
                       return streamed_distinct(room, std::move(input), keys, options.hints);
                     });
}

BatchStream aggregate_batches(StreamInput input, const std::vector<std::string>& by,
                              const std::vector<Aggregate>& aggregates, const RunOptions& options,
                              std::size_t batch_rows) {
  return stream_call(options.hints, options.resources, Locations::streamed(input), batch_rows,
                     [&](const Room& room) {
                       return streamed_aggregate(room, std::move(input), by, aggregates,
                                                 options.hints);
                     });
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
