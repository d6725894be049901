#include "rabbet/join.hpp"

#include <memory>
#include <optional>
#include <utility>

#include "exec/index.hpp"
#include "exec/join/backend.hpp"
#include "exec/join/bounded.hpp"
#include "exec/join/existence.hpp"
#include "exec/join/pairs.hpp"
#include "exec/join/ranked.hpp"
#include "exec/join/unknown.hpp"
#include "exec/join/validate.hpp"

namespace rabbet {
namespace {

bool names_keys(const JoinOptions& options) {
  return !options.on.empty() || !options.left_on.empty() || options.keyless;
}

JoinJob make_job(const Input& left, const Input& right, const JoinOptions& options,
                 JoinOutput output) {
  check_addressable(left.table(), "the left table");
  check_addressable(right.table(), "the right table");
  if (!names_keys(options) && (left.index() != nullptr || right.index() != nullptr)) {
    const auto keys = [](const Input& side) {
      return side.index() != nullptr ? side.index()->key_columns() : side.table();
    };
    return make_job(keys(left), keys(right), options, output);
  }
  return JoinJob::of(bind_join(left.table().schema, right.table().schema, options, output),
                     left.table(), right.table());
}

/// A join with one table on a whole side, and all that it needs held at once.
class WholeJoin {
 public:
  WholeJoin(PlannedJoin& join, const JoinJob& job, Cardinality validate) : join_(join) {
    validate_cardinality(engine(), job, validate);
    unknown_ = unknown_rows(engine(), job);
  }

  const Engine& engine() const { return join_.engine(); }
  const JoinJob& job() const { return join_.job(); }

  void run(double row_bytes, FunctionRef<RowSink&()> make_sink) {
    if (is_existence(job().spec.kind)) return run_existence_join(join_, unknown_, make_sink());
    run_pair_join(join_, row_bytes, make_sink());
  }

  std::uint64_t count() {
    if (!is_existence(job().spec.kind)) return count_pair_join(join_);
    CountSink sink;
    run_existence_join(join_, unknown_, sink);
    return sink.rows();
  }

  Array matched() { return engine().ops.booleans(engine().context, matched_rows(join_), {}); }

 private:
  PlannedJoin& join_;
  Mask unknown_;
};

template <class T>
struct Outcome {
  T value;
  Plan plan;
};

/// What every entry point does. `work` takes a `WholeJoin`, or where the plan or the memory limit
/// calls for partitions a `BoundedJoin`, and gives its value and its rows.
template <class Work>
auto run_join(const Input& left, const Input& right, const JoinJob& job, const JoinOptions& options,
              Work work) {
  Call call(with_auto_backend(left, right, job, options), options.resources,
            Locations::of(left.table(), right.table()));
  std::optional<Plan> chosen;
  const auto in_parts = [&] {
    BoundedJoin join(call, job, options, chosen);
    auto [value, rows] = work(join);
    return Outcome<decltype(value)>{std::move(value), call.finish(join.plan(), rows)};
  };
  const auto whole = [&]() -> std::optional<decltype(in_parts())> {
    const auto ranked = with_ranked_conditions(call.engine(), job);
    const JoinJob& used = ranked ? *ranked : job;
    PlannedJoin planned(call.engine(), used, options.hints, {left.index(), right.index()});
    if (planned.plan().strategy == Strategy::partitioned &&
        planned.plan().backend == Backend::cpu) {
      chosen = planned.plan();
      return std::nullopt;
    }
    WholeJoin join(planned, used, options.validate);
    auto [value, rows] = work(join);
    return {{std::move(value), call.finish(planned.finish(), rows, output_schema(job.spec))}};
  };
  return call.run(job.tables.left.rows() + job.tables.right.rows(), whole, in_parts);
}

}  // namespace

Result join(const Input& left, const Input& right, const JoinOptions& options) {
  auto [table, plan] = run_join(
      left, right, make_job(left, right, options, JoinOutput::table), options, [](auto& join) {
        std::optional<TableSink> sink;
        join.run(output_row_bytes(join.job()),
                 [&]() -> RowSink& { return sink.emplace(join.engine(), join.job()); });
        Table joined = deliver(join.engine().context, sink->finish());
        const std::size_t rows = joined.rows();
        return std::pair(std::move(joined), rows);
      });
  return {std::move(table), std::move(plan)};
}

JoinIndices join_indices(const Input& left, const Input& right, const JoinOptions& options) {
  if (options.how == JoinKind::mark) {
    throw ValueError(
        "a mark join keeps every left row, so it has no indices; use `join` or `isin`");
  }
  const auto work = [&](auto& join) {
    std::optional<IndexSink> sink;
    // Each pair is held once in its piece and once in the result.
    join.run(4 * sizeof(RowId), [&]() -> RowSink& { return sink.emplace(join.engine()); });
    JoinIndices indices = sink->finish(!is_existence(options.how));
    for (auto* rows : {&indices.left, &indices.right})
      *rows = deliver(join.engine().context, *rows);
    return std::pair(indices, indices.left.size());
  };
  return run_join(left, right, make_job(left, right, options, JoinOutput::rows), options, work)
      .value;
}

std::uint64_t join_size(const Input& left, const Input& right, const JoinOptions& options) {
  JoinJob job = make_job(left, right, options, JoinOutput::rows);
  job.spec.ordered = false;
  const auto work = [](auto& join) {
    const std::uint64_t rows = join.count();
    return std::pair(rows, rows);
  };
  return run_join(left, right, job, options, work).value;
}

Array isin(const Input& values, const Input& candidates, const JoinOptions& options) {
  JoinOptions semi = options;
  semi.how = JoinKind::semi;
  const auto work = [](auto& join) {
    const Array mask = deliver(join.engine().context, join.matched());
    return std::pair(mask, mask.length);
  };
  return run_join(values, candidates, make_job(values, candidates, semi, JoinOutput::rows), semi,
                  work)
      .value;
}

BatchStream join_batches(StreamInput left, StreamInput right, const JoinOptions& options,
                         std::size_t batch_rows) {
  JoinSpec spec = bind_join(left.schema(), right.schema(), options, JoinOutput::table);
  spec.ordered |= is_existence(spec.kind) && std::holds_alternative<Table>(left.rows);
  return stream_call(options.hints, options.resources, Locations::streamed(left, &right),
                     batch_rows, [&](const Room& room) {
                       return std::make_unique<StreamedJoin>(room, spec, std::move(left),
                                                             std::move(right), options);
                     });
}

std::uint64_t count_join(StreamInput left, StreamInput right, const JoinOptions& options) {
  JoinSpec spec = bind_join(left.schema(), right.schema(), options, JoinOutput::rows);
  Call call(options.hints, options.resources, Locations::streamed(left, &right), true);
  const Room room(call);
  StreamedJoin join(room, std::move(spec), std::move(left), std::move(right), options);
  const std::uint64_t rows = join.count(Counting::exact).rows;
  return call.finish(join.plan(), rows).rows;
}

Plan explain(const Input& left, const Input& right, const JoinOptions& options) {
  const JoinOutput output = names_keys(options) ? JoinOutput::table : JoinOutput::rows;
  return explain_job(left, right, make_job(left, right, options, output), options);
}

std::vector<OutputColumn> join_columns(const Schema& left, const Schema& right,
                                       const JoinOptions& options) {
  return bind_join(left, right, options, JoinOutput::table).outputs;
}

}  // namespace rabbet
