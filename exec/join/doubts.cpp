#include "exec/join/doubts.hpp"

#include <algorithm>
#include <memory>
#include <set>
#include <utility>

#include "exec/join/streamed.hpp"
#include "exec/join/unknown.hpp"
#include "exec/spill/scatter.hpp"

namespace rabbet {
namespace {

struct Part {
  SpoolPtr spool;                  ///< Null if there are no rows.
  std::set<std::size_t> nullable;  ///< The key columns that may have NULLs.

  std::uint64_t rows() const { return spool ? spool->size().rows : 0; }
};

Part spool_side(const Room& room, Feed& feed, const std::vector<std::size_t>& keys) {
  Part part;
  feed.map(feed.schema(), [&](Batch batch) {
    for (const std::size_t key : keys) {
      if (!room.ops().nulls(room.context(), batch.columns[key]).empty()) part.nullable.insert(key);
    }
    return batch;
  });
  part.spool = feed.spool();
  return part;
}

std::vector<OutputColumn> left_outputs(const Schema& schema) {
  std::vector<OutputColumn> outputs;
  outputs.reserve(schema.fields.size());
  for (const Field& field : schema.fields) outputs.push_back({field, outputs.size()});
  return outputs;
}

/// For `join_null_patterns`. Collects the numbers of the left rows that it finds.
class SpooledParts {
 public:
  SpooledParts(const Room& room, std::size_t numbers, Spool& found)
      : room_(room), numbers_(numbers), found_(found) {}

  std::pair<Part, Part> split(const Part& part, std::size_t column) const {
    if (!part.nullable.contains(column)) return {{}, part};
    Feed feed(room_, part.spool, false);
    Scatter scatter(room_, feed.schema(), 2, [&](const Batch& batch) {
      return split_by_mask(room_, batch, room_.ops().nulls(room_.context(), batch.columns[column]));
    });
    scatter.drain(feed);
    return {{scatter.take(1), part.nullable}, {scatter.take(0), part.nullable}};
  }

  void join(const Part& left, const Part& right, JoinSpec spec) const {
    spec.outputs = {{found_.schema().fields[0], numbers_}};
    append_semi_join(left, right, std::move(spec), found_);
  }

  Part with_partners(const Part& rows, const Part& others,
                     const Sides<std::vector<std::size_t>>& keys) const {
    const Schema& schema = rows.spool->schema();
    Part met{room_.store().make_spool(schema), rows.nullable};
    append_semi_join(rows, others,
                     {.kind = JoinKind::semi, .keys = keys, .outputs = left_outputs(schema)},
                     *met.spool);
    met.spool->close();
    return met;
  }

 private:
  void append_semi_join(const Part& left, const Part& right, JoinSpec spec, Spool& out) const {
    Sides<Feed> feeds{{room_, left.spool, false}, {room_, right.spool, false}};
    for (const Side side : both_sides) feeds[side].select(drop_unused_columns(spec, side));
    StreamedJoin semi(room_, std::move(feeds), std::move(spec));
    Generator<Batch> batches = semi.rows(max_rows);
    while (const auto batch = batches.next()) out.append(*batch);
  }

  const Room& room_;
  std::size_t numbers_;
  Spool& found_;
};

/// The left rows, with one more column: whether their number is among `found`.
SpoolPtr flagged(const Room& room, const SpoolPtr& left, std::size_t numbers,
                 const SpoolPtr& found) {
  JoinSpec spec{.kind = JoinKind::mark, .keys = {{numbers}, {0}}, .nulls_equal = true};
  spec.outputs = left_outputs(left->schema());
  spec.outputs.push_back({{"doubted", make_type("b")}});
  StreamedJoin mark(room, {{room, left}, {room, found}}, std::move(spec));
  return Feed(room, mark.schema(), mark.rows(max_rows)).spool();
}

}  // namespace

// One row, and one with a NULL if there is any, give the same answers as the whole side.
Doubts watch_for_doubts(const Room& room, const JoinSpec& spec, Sides<Feed>& feeds) {
  const auto witnesses = std::make_shared<Table>(Table{feeds.right.schema()});
  feeds.right.map(witnesses->schema, [&room, witnesses, key = spec.keys.right[0]](Batch batch) {
    const auto keep = [&](const Selection& rows) {
      witnesses->batches.push_back(Copier(room, batch).take(room.context(), rows.slice(0, 1)));
    };
    if (witnesses->batches.empty()) keep(Selection::run(0, 1));
    if (witnesses->batches.size() == 2) return batch;
    const Mask nulls = room.ops().nulls(room.context(), batch.columns[key]);
    if (!nulls.empty()) keep(room.ops().select(room.context(), nulls, true));
    return batch;
  });
  return [&room, spec, witnesses, schema = feeds.left.schema()](const Batch& left) {
    return unknown_rows(room.engine(), {spec, {{schema, {left}}, *witnesses}});
  };
}

Doubts flag_doubts(const Room& room, const JoinSpec& spec, Sides<Feed>& feeds,
                   std::size_t numbers) {
  Sides<Part> sides;
  for (const Side side : both_sides) sides[side] = spool_side(room, feeds[side], spec.keys[side]);
  const SpoolPtr found = room.store().make_spool({{feeds.left.schema().fields[numbers]}});
  join_null_patterns(SpooledParts(room, numbers, *found), spec, sides.left, sides.right);
  const bool any = found->size().rows > 0;
  feeds.left = Feed(room, any ? flagged(room, sides.left.spool, numbers, found) : sides.left.spool);
  feeds.right = Feed(room, sides.right.spool);
  if (!any) return {};

  const Operators& ops = room.ops();
  const Context& context = room.context();
  const Table truth =
      Table::of({{"", ops.booleans(context, ops.filled_mask(context, 1, true), {})}});
  return [&room, table = ops.key_set(truth, false)->build(context, {})](const Batch& left) {
    Mask doubted = room.ops().make<std::uint8_t>(room.context().working, left.rows);
    table->contains(room.context(), {left.rows, {left.columns.back()}}, doubted);
    return doubted;
  };
}

}  // namespace rabbet
