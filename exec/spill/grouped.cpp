#include "exec/spill/grouped.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/text.hpp"
#include "exec/aggregate/phases.hpp"
#include "exec/aggregate/spec.hpp"
#include "exec/batches.hpp"
#include "exec/first_columns.hpp"
#include "exec/groups.hpp"
#include "exec/host_gathers.hpp"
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

std::unique_ptr<StreamedWork> feed_distinct(const Room& room, std::string operation, Feed feed,
                                            std::vector<std::size_t> keys, const Hints& hints) {
  return std::make_unique<Distinct>(room, std::move(operation), std::move(feed), std::move(keys),
                                    hints);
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
  Plan plan = distinct.plan();
  note_host_gathers(plan, engine.ops, firsts.schema);
  return call.finish({std::move(firsts), std::move(plan)});
}

std::unique_ptr<StreamedWork> feed_aggregate(const Room& room, std::string operation, Feed feed,
                                             AggregateSpec spec, const Hints& hints) {
  return std::make_unique<Aggregation>(room, std::move(operation), std::move(feed), std::move(spec),
                                       hints);
}

std::unique_ptr<StreamedWork> streamed_aggregate(const Room& room, StreamInput input,
                                                 const std::vector<std::string>& by,
                                                 const std::vector<Aggregate>& aggregates,
                                                 const Hints& hints) {
  AggregateSpec spec = bind_aggregate(input.schema(), by, aggregates);
  Feed feed(room, std::move(input), drop_unused_columns(spec));
  return feed_aggregate(room, "aggregate", std::move(feed), std::move(spec), hints);
}

BatchStream distinct_batches(StreamInput input, const std::vector<std::string>& on,
                             const RunOptions& options, std::size_t batch_rows) {
  const auto keys = bind_keys(input.schema(), on);
  const auto columns = first_columns(input.schema().fields.size());
  return stream_call(options.hints, options.resources, Locations::streamed(input), batch_rows,
                     [&](const Room& room) {
                       return feed_distinct(room, "distinct", Feed(room, std::move(input), columns),
                                            keys, options.hints);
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

}  // namespace rabbet
