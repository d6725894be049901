#include "exec/join/ranked.hpp"

#include <string>
#include <utility>
#include <vector>

#include "exec/ordering.hpp"
#include "exec/spill/copies.hpp"

namespace rabbet {
namespace {

std::optional<Side> ordering_side(const Schema& left, const Schema& right,
                                  const BoundCondition& condition) {
  return ordering_side(*left.fields[condition.column.left].type, condition.op,
                       *right.fields[condition.column.right].type);
}

/// Adds the ranks under the name of the column at `position`, and points that at them.
void add_ranks(Schema& schema, std::size_t& position, TypePtr type) {
  schema.fields.push_back({schema.fields[position].name, std::move(type)});
  position = schema.fields.size() - 1;
}

/// One row of a column, which carries its dictionary. Absent if the feed has no rows.
std::optional<Array> peek_order(const Room& room, Feed& feed, std::size_t column) {
  do {
    feed.hold();
  } while (!feed.holds_all() && (feed.free_to_hold() || feed.held_size().rows == 0));
  const Table held = feed.held().select({&column, 1});
  const Schema schema = feed.schema();
  const auto size = feed.size();
  feed = Feed(room, schema, batches_of(std::move(feed)), size);
  if (held.rows() == 0) return std::nullopt;
  return Copier(room, held).take(room.context(), 0, Selection::run(0, 1));
}

}  // namespace

std::optional<JoinJob> with_ranked_conditions(const Engine& engine, const JoinJob& job) {
  const auto& [left, right] = job.tables;
  std::optional<JoinJob> ranked;
  for (std::size_t c = 0; c < job.spec.conditions.size(); ++c) {
    if (!ordering_side(left.schema, right.schema, job.spec.conditions[c])) continue;
    if (!ranked) ranked = job;
    BoundCondition& condition = ranked->spec.conditions[c];
    const auto ranks = in_common_order(
        engine, {left.column(condition.column.left), right.column(condition.column.right)},
        condition.op);
    for (const Side side : both_sides) {
      Table& table = ranked->tables[side];
      std::vector<std::pair<std::string, Column>> columns;
      for (const Field& field : table.schema.fields)
        columns.emplace_back(field.name, table.column(columns.size()));
      columns.emplace_back("", ranks[side]);
      table.batches = Table::of(columns).batches;
      add_ranks(table.schema, condition.column[side], ranks[side].type);
    }
  }
  return ranked;
}

void rank_conditions(const Room& room, JoinSpec& spec, Sides<Feed>& feeds) {
  for (BoundCondition& condition : spec.conditions) {
    const auto ordering = ordering_side(feeds.left.schema(), feeds.right.schema(), condition);
    const auto order =
        ordering ? peek_order(room, feeds[*ordering], condition.column[*ordering]) : std::nullopt;
    if (!order) continue;
    for (const Side side : both_sides) {
      const std::size_t values = condition.column[side];
      Schema schema = feeds[side].schema();
      add_ranks(schema, condition.column[side], type_of<RowId>());
      feeds[side].map(std::move(schema), [&room, values, order](Batch batch) {
        const Column ranks = ranks_in(room.engine(), batch.columns[values], *order);
        const Selection all = Selection::run(0, batch.rows);
        batch.columns.push_back(
            room.ops().gather(room.context(), ranks)->take(room.context(), all));
        return batch;
      });
    }
  }
}

}  // namespace rabbet
