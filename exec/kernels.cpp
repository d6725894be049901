#include "rabbet/kernels.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "core/types.hpp"
#include "exec/batches.hpp"
#include "exec/groups.hpp"
#include "exec/profiled_keys.hpp"

namespace rabbet {
namespace {

Buffer<RowId> as_list(const Engine& engine, const Selection& rows) {
  if (!rows.is_run()) return deliver(engine.context, rows.rows);
  auto list = engine.ops.make<RowId>(engine.context.results, rows.size);
  engine.ops.write_rows(engine.context, rows, 0, list);
  return deliver(engine.context, list);
}

}  // namespace

struct Probe::State {
  Engine engine;
  std::unique_ptr<Matches> matches;
  std::uint64_t taken = 0;
};

std::uint64_t Probe::size() const { return state_->matches->size(); }

Pairs Probe::next(std::size_t limit) {
  if (limit == 0) throw ValueError("a probe cannot advance by 0 pairs");
  auto& [engine, matches, taken] = *state_;
  const std::size_t count = std::min(limit, matches->size() - taken);
  if (count == 0) return {};
  const RowPairs pairs = matches->pairs(engine.context, taken, count);
  taken += count;
  return {as_list(engine, pairs.probe), as_list(engine, pairs.build)};
}

struct JoinTable::State {
  BuildOptions options;
  Schema schema;
  Strategy strategy = Strategy::hash;
  std::shared_ptr<KeyTable> table;

  Call start_probing(const Batch& keys) const {
    if (keys.columns.size() != schema.fields.size()) {
      throw ValueError("the table has " + std::to_string(schema.fields.size()) +
                       " key columns, but the batch has " + std::to_string(keys.columns.size()));
    }
    if (keys.rows > max_rows) throw OverflowError("the batch has too many rows; slice it");
    for (std::size_t c = 0; c < keys.columns.size(); ++c) {
      if (keys.columns[c].length != keys.rows)
        throw ValueError("the batch's columns differ in length");
      const Field probe{schema.fields[c].name, keys.columns[c].type};
      check_key(probe);
      check_comparable(probe, schema.fields[c]);
    }
    return {options.hints, options.resources, Locations::of(keys)};
  }
};

JoinTable::JoinTable(const Input& keys, const BuildOptions& options)
    : state_(std::make_shared<State>(State{options, keys.table().schema})) {
  bind_keys(state_->schema, {});
  check_addressable(keys.table(), "the build side");
  const Call call(options.hints, options.resources, Locations::of(keys.table()));
  state_->options.hints.backend = call.engine().ops.backend();
  ProfiledKeys profiled(call.engine(), keys.table(), options.nulls_equal);
  profiled.sample();
  state_->strategy = plan_table(call.engine(), profiled, options.keys_only, options.hints);
  state_->table =
      profiled.build(state_->strategy, options.keys_only ? TableContent::keys : TableContent::rows);
  if (options.hints.bloom_filter == true) state_->table->add_bloom_filter(call.engine().context);
}

Probe JoinTable::probe(const Batch& keys) const {
  if (state_->options.keys_only) {
    throw ValueError("a table built with `keys_only` has no rows to pair; use `contains`");
  }
  const Call call = state_->start_probing(keys);
  Engine engine = call.engine();
  auto matches = state_->table->probe(engine.context, keys, false);
  return Probe(std::make_shared<Probe::State>(Probe::State{std::move(engine), std::move(matches)}));
}

Buffer<std::uint8_t> JoinTable::contains(const Batch& keys) const {
  const Call call = state_->start_probing(keys);
  const Engine& engine = call.engine();
  Mask found = engine.ops.make<std::uint8_t>(engine.context.results, keys.rows);
  state_->table->contains(engine.context, keys, found);
  return deliver(engine.context, found);
}

Strategy JoinTable::strategy() const { return state_->strategy; }
std::size_t JoinTable::bytes() const { return state_->table->bytes(); }

Buffer<RowId> distinct_rows(const Input& keys, const RunOptions& options) {
  bind_keys(keys.table().schema, {});
  const Call call(options.hints, options.resources, Locations::of(keys.table()));
  auto [rows, plan] = find_distinct(call.engine(), keys.table(), options.hints);
  call.finish(std::move(plan), rows.size);
  return as_list(call.engine(), rows);
}

Table gather(const Table& source, const Buffer<RowId>& rows, const RunOptions& options) {
  Locations inputs = Locations::of(source);
  inputs.any_on_device |= rows.location() == Location::device;
  const Call call(options.hints, options.resources, inputs);
  const auto [list, bounds] = backend_rows(call.engine().ops, call.engine().context, rows);
  if (bounds.end > source.rows()) {
    throw ValueError("cannot gather row " + std::to_string(bounds.end - 1) + " from " +
                     std::to_string(source.rows()) + " rows");
  }
  const bool may_miss = bounds.last == no_row;
  Table taken = take_rows(call.engine(), source, Selection::list(list, may_miss));
  for (Field& field : taken.schema.fields) field.nullable |= may_miss;
  return deliver(call.engine().context, std::move(taken));
}

Column gather(const Column& source, const Buffer<RowId>& rows, const RunOptions& options) {
  return gather(Input(source).table(), rows, options).column(0);
}

Table gather(const Table& source, std::span<const RowId> rows, const RunOptions& options) {
  return gather(source, Buffer<RowId>(const_cast<RowId*>(rows.data()), rows.size(), {}), options);
}

Column gather(const Column& source, std::span<const RowId> rows, const RunOptions& options) {
  return gather(Input(source).table(), rows, options).column(0);
}

}  // namespace rabbet
