// Building an `Index`.

#include "exec/index.hpp"

#include <algorithm>
#include <utility>

#include "core/text.hpp"
#include "core/types.hpp"
#include "exec/batches.hpp"
#include "exec/groups.hpp"
#include "exec/ordering.hpp"
#include "exec/profiled_keys.hpp"

namespace rabbet {
namespace {

/// In as few chunks as its type allows, which makes both planning and gathering quicker.
Column copy_column(const Engine& engine, const Column& column) {
  const auto gather = engine.ops.gather(engine.context, Input(column).table().borrowed().column(0));
  const auto take = [&](std::size_t first, std::size_t count) {
    return Batch{count, {gather->take(engine.context, Selection::run(first, count))}};
  };
  Table copy{{{{{}, column.type}}}};
  make_fitting_batches(0, column.rows(), take, copy.batches);
  return copy.column(0);
}

/// The table, with `replace(position, column)` in place of each column.
Table with_columns(const Engine& engine, const Table& table,
                   FunctionRef<Column(std::size_t, Column)> replace) {
  std::vector<std::pair<std::string, Column>> columns;
  for (const Field& field : table.schema.fields) {
    columns.emplace_back(field.name, table.column(columns.size()));
  }
  engine.ops.for_each(engine.context, columns.size(),
                      [&](std::size_t c) { columns[c].second = replace(c, columns[c].second); });
  return {table.schema, Table::of(columns).batches};
}

std::vector<std::string> key_names(const Schema& schema, std::span<const std::string> on,
                                   bool sorted) {
  std::vector<std::string> names;
  for (const std::size_t position : bind_keys(schema, on)) {
    const std::string& name = schema.fields[position].name;
    if (std::ranges::count(names, name) > 0) {
      throw ValueError("an index cannot have two key columns named " + quote(name));
    }
    if (sorted) check_orderable(schema.fields[position]);
    names.push_back(name);
  }
  if (names.empty()) throw ValueError("an index needs at least one key column");
  return names;
}

}  // namespace

Table IndexState::key_columns() const { return table.select(bind_keys(table.schema, on)); }

Input::Input(const Index& index) : table_(index.table()), index_(index.state_) {}

Index::Index(const Input& source, std::vector<std::string> on, const IndexOptions& options) {
  const bool sorted = options.kind == IndexKind::sorted;
  IndexState state{.on = key_names(source.table().schema, on, sorted)};
  check_addressable(source.table(), "the table");
  const auto forced = options.hints.strategy;
  if (sorted && forced) throw ValueError("a sorted index takes no strategy");
  if (forced && forced != Strategy::hash && forced != Strategy::direct) {
    throw ValueError("a hash index has no strategies but 'hash' and 'direct'");
  }

  const Call call(options.hints, options.resources, Locations::of(source.table()));
  const Engine& engine = call.engine();
  state.table = with_columns(engine, source.table(), [&](std::size_t, const Column& column) {
    return copy_column(engine, column);
  });
  state.backend = engine.ops.backend();
  ProfiledKeys keys(engine, state.key_columns(), true);
  state.sample = keys.sample();
  state.sample.hashes = {};
  const Strategy strategy =
      sorted ? Strategy::merge : plan_table(engine, keys, false, options.hints);
  state.keys = keys.index(strategy);
  const Table own = state.key_columns();
  const auto is_ordered = [](const Field& field) { return has_own_order(*field.type); };
  if (sorted && std::ranges::any_of(own.schema.fields, is_ordered)) {
    std::vector<std::pair<std::string, Column>> ranks;
    for (const std::string& name : state.on) {
      const Column column = own.column(name);
      ranks.emplace_back(name, is_ordered({name, column.type})
                                   ? copy_column(engine, in_own_order(engine, column))
                                   : column);
    }
    state.ranked_keys = ProfiledKeys(engine, Table::of(ranks), true).index(Strategy::merge);
  }
  const auto table = state.keys->table({});
  state.sample.distinct = static_cast<double>(table->keys());
  state.statistics = {strategy, state.sample.distinct, static_cast<double>(table->bytes())};
  state_ = std::make_shared<const IndexState>(std::move(state));
}

Index Index::with_column(std::size_t position, const Column& column) const {
  IndexState state = *state_;
  if (column.rows() != table().rows()) {
    throw ValueError("the column has " + format_count(column.rows()) + " rows, but the index has " +
                     format_count(table().rows()));
  }
  if (position >= state.table.schema.fields.size()) {
    throw KeyError("the index has no column " + std::to_string(position));
  }
  const Field& field = table().schema.fields[position];
  if (std::ranges::count(state.on, field.name) > 0) {
    throw ValueError("cannot replace " + quote(field.name) + ", which is a key of the index");
  }
  const Resources resources;
  const Call call({.backend = state.backend}, resources, Locations::of(table()));
  state.table = with_columns(call.engine(), table(), [&](std::size_t at, const Column& old) {
    return at == position ? copy_column(call.engine(), column) : old;
  });
  state.table.schema.fields[position] = {field.name, column.type};
  Index changed = *this;
  changed.state_ = std::make_shared<const IndexState>(std::move(state));
  return changed;
}

const Table& Index::table() const { return state_->table; }
const std::vector<std::string>& Index::on() const { return state_->on; }
std::size_t Index::bytes() const { return static_cast<std::size_t>(state_->statistics.bytes); }

IndexKind Index::kind() const { return state_->kind(); }

}  // namespace rabbet
