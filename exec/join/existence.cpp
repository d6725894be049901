#include "exec/join/existence.hpp"

#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "exec/batches.hpp"
#include "exec/join/extremes.hpp"
#include "exec/join/pairs.hpp"

namespace rabbet {
namespace {

std::shared_ptr<KeyTable> build_table(PlannedJoin& join) {
  return reduce_to_extremes(join,
                            join.build(existence_content(join.job().spec, join.build_side())));
}

Mask mark_left_rows(const PlannedJoin& join, std::shared_ptr<const KeyTable> table) {
  const Engine engine = join.engine().intermediate();
  const bool may_stop_early =
      join.job().tables.right.rows() >= rows_per_counted_key * table->keys();
  LeftMarker marker(engine, join.job(), std::move(table), may_stop_early);
  for_each_batch(engine, join.job().tables.right,
                 [&](const Batch& batch, std::size_t) { marker.add(batch); });
  return marker.finish();
}

/// The left rows that have a partner, found from their pairs and so without a mask of all rows.
/// Absent once the pairs outnumber those rows.
std::optional<Selection> list_left_rows(const PlannedJoin& join, const KeyTable& table) {
  const Engine engine = join.engine().intermediate();
  const JoinJob& job = join.job();
  const std::size_t rows = job.tables.left.rows();
  const Conditions conditions(engine, job, Side::left);
  std::atomic<std::uint64_t> pairs = 0;
  std::vector<Selection> lists;
  std::mutex mutex;
  for_each_batch(engine, job.tables.right, [&](const Batch& batch, std::size_t) {
    if (pairs > rows) return;
    const auto matches = table.probe(engine.context, batch.select(job.spec.keys.right), false);
    if ((pairs += matches->size()) > rows) return;
    for_each_part(engine, *matches, [&](std::uint64_t, RowPairs found) {
      Selection list = conditions.filter(batch, std::move(found)).build;
      const std::lock_guard lock(mutex);
      lists.push_back(std::move(list));
    });
  });
  if (pairs > rows) return std::nullopt;
  return engine.ops.unite_rows(engine.context, lists, rows);
}

}  // namespace

TableContent existence_content(const JoinSpec& spec, Side build) {
  if (!spec.conditions.empty()) return TableContent::rows;
  return build == Side::left ? TableContent::marks : TableContent::keys;
}

RightLookup::RightLookup(const Engine& engine, const JoinJob& job,
                         std::shared_ptr<const KeyTable> table)
    : engine_(engine),
      spec_(job.spec),
      table_(std::move(table)),
      conditions_(engine, job, Side::right) {}

void RightLookup::test(const Batch& left, const Mask& out) const {
  const Context& context = engine_.context;
  const Batch keys = left.select(spec_.keys.left);
  if (conditions_.empty()) return table_->contains(context, keys, out);
  // One partner settles a row, so its candidates are tried a few at first and then ever more.
  engine_.ops.fill(context, out, false);
  const auto matches = table_->probe(context, keys, false);
  for (std::size_t skip = 0, take = 2;; skip += take, take *= 4) {
    const auto window = matches->window(context, skip, take, out);
    if (window->size() == 0) return;
    if (auto* search = conditions_.search_for(left, *window))
      return search->mark_probe_rows(left, out);
    for_each_part(engine_, *window, [&](std::uint64_t, RowPairs pairs) {
      engine_.ops.mark(context, conditions_.filter(left, std::move(pairs)).probe, out);
    });
  }
}

LeftMarker::LeftMarker(const Engine& engine, const JoinJob& job,
                       std::shared_ptr<const KeyTable> table, bool counted)
    : engine_(engine),
      spec_(job.spec),
      table_(std::move(table)),
      conditions_(engine, job, Side::left),
      marks_(engine.ops.filled_mask(
          engine.context, conditions_.empty() ? table_->mark_count() : job.tables.left.rows())),
      counted_(counted) {}

void LeftMarker::add(const Batch& right) {
  if (marked_ >= table_->keys()) return;
  const Context& context = engine_.context;
  const Batch keys = right.select(spec_.keys.right);
  if (conditions_.empty()) {
    marked_ += table_->mark(context, keys, marks_, counted_);
    return;
  }
  const auto matches = table_->probe(context, keys, false);
  if (auto* search = conditions_.search_for(right, *matches))
    return search->mark_build_rows(right, marks_);
  for_each_part(engine_, *matches, [&](std::uint64_t, RowPairs pairs) {
    engine_.ops.mark(context, conditions_.filter(right, std::move(pairs)).build, marks_);
  });
}

bool LeftMarker::complete() const {
  return marked_ >= table_->keys() ||
         (!conditions_.empty() && engine_.ops.count(engine_.context, marks_) == marks_.size());
}

Mask LeftMarker::finish() const {
  return conditions_.empty() ? table_->marked_rows(engine_.context, marks_) : marks_;
}

Piece existence_piece(const Engine& engine, JoinKind kind, const Batch& left, std::size_t first_row,
                      const Mask& matched, const Mask& unknown) {
  Piece piece{{first_row, 0},
              {SideRows{Selection::run(0, left.rows), &left, first_row}, std::nullopt}};
  if (kind == JoinKind::mark) {
    piece.mark = engine.ops.booleans(engine.context, matched, unknown);
  } else {
    if (!unknown.empty()) engine.ops.unite(engine.context, matched, unknown);
    piece.sides.left->rows = engine.ops.select(engine.context, matched, kind == JoinKind::semi);
  }
  return piece;
}

Mask matched_rows(PlannedJoin& join) {
  if (join.build_side() == Side::left) return mark_left_rows(join, build_table(join));
  const Engine engine = join.engine().intermediate();
  const JoinJob& job = join.job();
  const RightLookup lookup(engine, job, build_table(join));
  Mask matched = engine.ops.make<std::uint8_t>(engine.context.working, job.tables.left.rows());
  for_each_batch(engine, job.tables.left, [&](const Batch& batch, std::size_t first_row) {
    lookup.test(batch, matched.slice(first_row, batch.rows));
  });
  return matched;
}

void run_existence_join(PlannedJoin& join, const Mask& unknown, RowSink& sink) {
  const Engine& engine = join.engine();
  const JoinJob& job = join.job();
  const auto emit_all = [&](FunctionRef<Mask(const Batch&, std::size_t)> matched) {
    for_each_batch(engine, job.tables.left, [&](const Batch& batch, std::size_t first_row) {
      const Piece piece =
          existence_piece(engine, job.spec.kind, batch, first_row, matched(batch, first_row),
                          unknown.empty() ? unknown : unknown.slice(first_row, batch.rows));
      if (piece.size() > 0) sink.emit(piece);
    });
  };
  if (join.build_side() == Side::left) {
    auto table = build_table(join);
    if (lists_left_rows(job.spec.kind, join.plan().strategy, job.tables.left.rows(),
                        job.tables.right.rows())) {
      if (auto rows = list_left_rows(join, *table)) return emit_in_pieces(engine, 0, {rows}, sink);
    }
    const Mask matched = mark_left_rows(join, std::move(table));
    return emit_all(
        [&](const Batch& batch, std::size_t first) { return matched.slice(first, batch.rows); });
  }
  const RightLookup lookup(engine, job, build_table(join));
  emit_all([&](const Batch& batch, std::size_t) {
    Mask matched = engine.ops.make<std::uint8_t>(engine.context.working, batch.rows);
    lookup.test(batch, matched);
    return matched;
  });
}

}  // namespace rabbet
