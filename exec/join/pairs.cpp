#include "exec/join/pairs.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <utility>

#include "core/text.hpp"
#include "exec/batches.hpp"
#include "exec/join/validate.hpp"
#include "kernels/bits.hpp"

namespace rabbet {
namespace {

/// Collects pairs, and passes them on in left order with the unmatched right rows last.
class SortingSink final : public RowSink {
 public:
  explicit SortingSink(const Engine& engine)
      : engine_(engine.intermediate()), with_left_(engine_), right_only_(engine_) {}

  void emit(const Piece& piece) override {
    (piece.sides.left ? with_left_ : right_only_).emit(piece);
  }

  // The pairs of one left row arrive in right order, so a stable sort by left row is enough.
  void finish(const JoinJob& job, RowSink& sink) {
    const auto [left, right] = with_left_.finish(true);
    engine_.ops.sort_rows(engine_.context, left, right, job.tables.left.rows());
    emit_in_pieces(engine_, 0,
                   {Selection::sorted(left),
                    Selection::list(right, keeps_unmatched(job.spec.kind, Side::left))},
                   sink);
    emit_in_pieces(engine_, 1, {std::nullopt, Selection::sorted(right_only_.finish(true).right)},
                   sink);
  }

 private:
  Engine engine_;
  IndexSink with_left_, right_only_;
};

struct Census {
  std::uint64_t rows = 0;
  HeavyRow heaviest;  ///< Of the probe side.
};

/// Counts the result of a join without conditions, and writes no pair.
Census take_census(const PlannedJoin& join, const KeyTable& table) {
  const Operators& ops = join.engine().ops;
  const Context& context = join.engine().context;
  const JoinKind kind = join.job().spec.kind;
  const bool keep_build = keeps_unmatched(kind, join.build_side());
  const Mask marks = ops.filled_mask(context, keep_build ? table.mark_count() : 0);
  Census census;
  std::mutex mutex;
  for_each_batch(
      join.engine(), join.job().keys(join.probe_side()),
      [&](const Batch& keys, std::size_t first_row) {
        const auto matches = table.probe(context, keys, keeps_unmatched(kind, join.probe_side()));
        const HeavyRow heaviest = matches->heaviest();
        if (keep_build) table.mark(context, keys, marks);
        const std::lock_guard lock(mutex);
        census.rows += matches->size();
        if (heaviest.count > census.heaviest.count) {
          census.heaviest = {static_cast<RowId>(first_row + heaviest.row), heaviest.count};
        }
      });
  if (!keep_build) return census;
  const Mask matched = table.marked_rows(context, marks);
  census.rows += matched.size() - ops.count(context, matched);
  return census;
}

void check_result_fits(const PlannedJoin& join, const KeyTable& table, double row_bytes) {
  const auto room = static_cast<double>(join.engine().context.results->available());
  const auto most = static_cast<double>(join.job().tables[join.probe_side()].rows()) *
                    static_cast<double>(table.heaviest().count);
  if (most * row_bytes <= room || !join.job().spec.conditions.empty()) return;
  const Census census = take_census(join, table);
  const double bytes = static_cast<double>(census.rows) * row_bytes;
  // Where each probe row has one partner, its columns are shared and take no room.
  if (bytes <= room || census.heaviest.count <= 1) return;
  throw MemoryError(
      "the join's result has " + format_count(census.rows) + " rows, which need about " +
      format_bytes(static_cast<std::size_t>(std::min(bytes, 0x1p63))) + ", but only " +
      format_bytes(static_cast<std::size_t>(room)) + " are available; its heaviest key, " +
      describe_key(join.engine(), join.job().keys(join.probe_side()), census.heaviest.row) +
      ", is in " + format_count(census.heaviest.count) + ' ' +
      std::string(to_string(join.build_side())) + " rows");
}

}  // namespace

void for_each_part(const Engine& engine, const Matches& matches,
                   FunctionRef<void(std::uint64_t, RowPairs)> use) {
  const std::uint64_t size = matches.size();
  if (size == 0) return;
  const std::size_t parts = ceil_div(size, engine.ops.batch_rows(engine.context, max_rows));
  const std::size_t step = ceil_div(size, parts);
  engine.ops.for_each(engine.context, ceil_div(size, step), [&](std::size_t part) {
    use(part, matches.pairs(engine.context, part * step, std::min(step, size - part * step)));
  });
}

PairJoin::PairJoin(const Engine& engine, const JoinJob& job, Side build,
                   std::shared_ptr<const KeyTable> table)
    : engine_(engine),
      spec_(job.spec),
      build_(build),
      probe_(other(build)),
      table_(std::move(table)),
      conditions_(engine, job, build),
      // A full join's merged key, and left order, need unmatched right rows in pieces of their own.
      unmatched_in_place_(
          keeps_unmatched(spec_.kind, probe_) && conditions_.empty() &&
          (build == Side::right || (spec_.kind == JoinKind::right && !spec_.ordered))) {
  if (keeps_unmatched(spec_.kind, build)) {
    matched_build_ = engine.ops.filled_mask(engine.context, job.tables[build].rows());
  }
}

bool PairJoin::keeps_left_order() const {
  return build_ == Side::right && (unmatched_in_place_ || !keeps_unmatched(spec_.kind, probe_));
}

void PairJoin::probe(const Batch& batch, std::size_t first_row, RowSink& sink) const {
  const Operators& ops = engine_.ops;
  const Context& context = engine_.context;
  const bool unmatched_apart = keeps_unmatched(spec_.kind, probe_) && !unmatched_in_place_;
  const Mask matched = unmatched_apart ? ops.filled_mask(context, batch.rows) : Mask();
  const auto emit = [&](std::uint64_t part, const Selection& probe, const Selection* build) {
    Piece piece{{first_row, part}};
    piece.sides[probe_] = {probe, &batch, first_row};
    if (build != nullptr) piece.sides[build_] = {*build};
    if (probe.size > 0) sink.emit(piece);
  };
  const auto matches =
      table_->probe(context, batch.select(spec_.keys[probe_]), unmatched_in_place_);
  for_each_part(engine_, *matches, [&](std::uint64_t part, RowPairs candidates) {
    const RowPairs pairs = conditions_.filter(batch, std::move(candidates));
    if (unmatched_apart) ops.mark(context, pairs.probe, matched);
    if (!matched_build_.empty()) ops.mark(context, pairs.build, matched_build_);
    emit(part, pairs.probe, &pairs.build);
  });
  if (unmatched_apart) emit(matches->size(), ops.select(context, matched, false), nullptr);
}

void PairJoin::finish(RowSink& sink) const {
  if (matched_build_.empty()) return;
  Sides<std::optional<Selection>> rows;
  rows[build_] = engine_.ops.select(engine_.context, matched_build_, false);
  emit_in_pieces(engine_, 0, rows, sink);
}

void run_pair_join(PlannedJoin& join, double row_bytes, RowSink& sink) {
  const auto table = join.build(TableContent::rows);
  check_result_fits(join, *table, row_bytes);
  const JoinJob& job = join.job();
  const PairJoin pairs(join.engine(), job, join.build_side(), table);
  const auto run = [&](RowSink& into) {
    for_each_batch(
        join.engine(), job.tables[join.probe_side()],
        [&](const Batch& batch, std::size_t first_row) { pairs.probe(batch, first_row, into); });
    pairs.finish(into);
  };
  if (!job.spec.ordered || pairs.keeps_left_order()) return run(sink);
  SortingSink sorting(join.engine());
  run(sorting);
  sorting.finish(job, sink);
}

std::uint64_t count_pair_join(PlannedJoin& join) {
  if (join.job().spec.conditions.empty())
    return take_census(join, *join.build(TableContent::rows)).rows;
  CountSink sink;
  run_pair_join(join, 0, sink);
  return sink.rows();
}

}  // namespace rabbet
