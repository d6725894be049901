#include "rabbet/join.hpp"

#include <utility>

#include "exec/index.hpp"
#include "exec/join/existence.hpp"
#include "exec/join/pairs.hpp"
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

/// What every entry point does before and after its rows go to a sink.
class JoinCall {
 public:
  JoinCall(JoinJob job, const JoinOptions& options, const Input& left, const Input& right)
      : call_(options.hints, options.resources, Locations::of(job.tables.left, job.tables.right)),
        join_(engine(), job, options.hints, {left.index(), right.index()}) {
    validate_cardinality(engine(), job, options.validate);
    unknown_ = unknown_rows(engine(), job);
  }

  const Engine& engine() const { return call_.engine(); }
  PlannedJoin& join() { return join_; }

  void run(double row_bytes, RowSink& sink) {
    if (is_existence(join_.job().spec.kind)) return run_existence_join(join_, unknown_, sink);
    run_pair_join(join_, row_bytes, sink);
  }

  Plan finish(std::uint64_t rows) { return call_.finish(join_.finish(), rows); }

 private:
  Call call_;
  PlannedJoin join_;
  Mask unknown_;
};

}  // namespace

Result join(const Input& left, const Input& right, const JoinOptions& options) {
  JoinCall call(make_job(left, right, options, JoinOutput::table), options, left, right);
  const JoinJob& job = call.join().job();
  TableSink sink(call.engine(), job);
  call.run(output_row_bytes(job), sink);
  Table table = deliver(call.engine().context, sink.finish());
  Plan plan = call.finish(table.rows());
  return {std::move(table), std::move(plan)};
}

JoinIndices join_indices(const Input& left, const Input& right, const JoinOptions& options) {
  if (options.how == JoinKind::mark) {
    throw ValueError(
        "a mark join keeps every left row, so it has no indices; use `join` or `isin`");
  }
  JoinCall call(make_job(left, right, options, JoinOutput::rows), options, left, right);
  IndexSink sink(call.engine());
  call.run(4 * sizeof(RowId), sink);  // Each pair is held once in its piece and once in the result.
  JoinIndices indices = sink.finish(!is_existence(options.how));
  for (auto* rows : {&indices.left, &indices.right}) *rows = deliver(call.engine().context, *rows);
  call.finish(indices.left.size());
  return indices;
}

std::uint64_t join_size(const Input& left, const Input& right, const JoinOptions& options) {
  JoinJob job = make_job(left, right, options, JoinOutput::rows);
  job.spec.ordered = false;
  JoinCall call(std::move(job), options, left, right);
  CountSink sink;
  if (is_existence(options.how)) call.run(0, sink);
  return call.finish(is_existence(options.how) ? sink.rows() : count_pair_join(call.join())).rows;
}

Array isin(const Input& values, const Input& candidates, const JoinOptions& options) {
  JoinOptions semi = options;
  semi.how = JoinKind::semi;
  JoinCall call(make_job(values, candidates, semi, JoinOutput::rows), semi, values, candidates);
  Array mask = call.engine().ops.booleans(call.engine().context, matched_rows(call.join()), {});
  mask = deliver(call.engine().context, std::move(mask));
  call.finish(mask.length);
  return mask;
}

Plan explain(const Input& left, const Input& right, const JoinOptions& options) {
  const bool named = names_keys(options);
  const Call call(options.hints, options.resources, Locations::of(left.table(), right.table()));
  PlannedJoin join(call.engine(),
                   make_job(left, right, options, named ? JoinOutput::table : JoinOutput::rows),
                   options.hints, {left.index(), right.index()});
  join.verify_candidates();
  return join.plan();
}

std::vector<OutputColumn> join_columns(const Schema& left, const Schema& right,
                                       const JoinOptions& options) {
  return bind_join(left, right, options, JoinOutput::table).outputs;
}

}  // namespace rabbet
