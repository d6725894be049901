#include "rabbet/aggregate.hpp"

#include "exec/aggregate/phases.hpp"
#include "exec/aggregate/spec.hpp"
#include "exec/auto_backend.hpp"
#include "exec/spill/grouped.hpp"

namespace rabbet {
namespace {

Result run_call(const AggregateSpec& spec, AggregatePhase phase, const Table& table,
                const RunOptions& options) {
  const Call call(options.hints, options.resources, Locations::of(table));
  return call.finish(run_aggregate(call.engine(), spec, phase, table, options.hints));
}

}  // namespace

Result aggregate(const Table& table, const std::vector<std::string>& by,
                 const std::vector<Aggregate>& aggregates, const RunOptions& options) {
  const AggregateSpec spec = bind_aggregate(table.schema, by, aggregates);
  Call call(hints_for_aggregate(table, spec, options), options.resources, Locations::of(table));
  const auto whole = [&] {
    return call.finish(
        run_aggregate(call.engine(), spec, AggregatePhase::whole, table, options.hints));
  };
  return call.run(table.rows(), whole, [&] {
    return collect_call(call, [&](const Room& room) {
      return streamed_aggregate(room, table, by, aggregates, options.hints);
    });
  });
}

AggregatePhases::AggregatePhases(const Schema& input, const std::vector<std::string>& by,
                                 const std::vector<Aggregate>& aggregates)
    : spec_(std::make_shared<AggregateSpec>(bind_aggregate(input, by, aggregates))) {}

const Schema& AggregatePhases::partial_schema() const { return spec_->partial; }
const Schema& AggregatePhases::result_schema() const { return spec_->result; }
std::size_t AggregatePhases::key_columns() const { return spec_->keys.size(); }
std::size_t AggregatePhases::identity_columns() const { return spec_->identity_columns(); }

Result AggregatePhases::partial(const Table& rows, const RunOptions& options) const {
  return run_call(*spec_, AggregatePhase::partial, rows, options);
}

Result AggregatePhases::merge(const Table& partials, const RunOptions& options) const {
  return run_call(*spec_, AggregatePhase::merge, partials, options);
}

Result AggregatePhases::settle(const Table& partials, const RunOptions& options) const {
  return run_call(*spec_, AggregatePhase::settle, partials, options);
}

Result AggregatePhases::finish(const Table& partials, const RunOptions& options) const {
  return run_call(*spec_, AggregatePhase::finish, partials, options);
}

}  // namespace rabbet
