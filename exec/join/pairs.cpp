#include "exec/join/pairs.hpp"

#include <algorithm>
#include <utility>

#include "exec/batches.hpp"
#include "exec/join/census.hpp"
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

void take_census(const PlannedJoin& join, Census& census) {
  for_each_batch(join.engine(), join.job().tables[join.probe_side()],
                 [&](const Batch& batch, std::size_t) { census.add(batch); });
}

void check_table_fits(const PlannedJoin& join, const std::shared_ptr<KeyTable>& table,
                      double row_bytes) {
  const auto room = static_cast<double>(join.engine().context.results->available());
  const auto most = static_cast<double>(join.job().tables[join.probe_side()].rows()) *
                    static_cast<double>(table->heaviest().count);
  if (most * row_bytes <= room) return;
  check_result_fits(join.engine(), row_bytes, [&](Counting counting) {
    Census census(join.engine(), join.job(), join.build_side(), table, counting);
    take_census(join, census);
    return census.finish();
  });
}

/// Tells the sink what to expect, from the pairs of a few rows.
void forecast(const PlannedJoin& join, const PairJoin& pairs, RowSink& sink) {
  constexpr std::size_t sample_rows = 512;
  const Engine& engine = join.engine();
  const Table& probe = join.job().tables[join.probe_side()];
  const std::size_t rows = probe.rows();
  if (rows < 64 * sample_rows || engine.ops.backend() != Backend::cpu) return;
  const Table middle = probe.slice(rows / 2, sample_rows);
  const Batch& batch = *std::ranges::max_element(middle.batches, {}, &Batch::rows);
  const PairJoin::Probed probed = pairs.start(batch, 0, false);
  const std::uint64_t size = probed.matches->size();
  if (size == 0) return;
  const std::size_t count = std::min<std::uint64_t>(size, sample_rows);
  const auto share = [](auto a, auto b) { return static_cast<double>(a) / static_cast<double>(b); };
  sink.expect(pairs.pairs(probed, 0, probed.matches->pairs(engine.context, 0, count)),
              share(size, count) * share(rows, batch.rows));
}

}  // namespace

void for_each_part(const Engine& engine, const Matches& matches,
                   FunctionRef<void(std::uint64_t, RowPairs)> use) {
  const std::uint64_t size = matches.size();
  if (size == 0) return;
  const std::size_t parts = ceil_div(size, engine.batch_rows(max_rows));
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
    if (conditions_.empty() && table_->heaviest().count > most_marked_pairs)
      matched_keys_ = engine.ops.filled_mask(engine.context, table_->mark_count());
  }
}

bool PairJoin::keeps_left_order() const {
  return build_ == Side::right && (unmatched_in_place_ || !keeps_unmatched(spec_.kind, probe_));
}

PairJoin::Probed PairJoin::start(const Batch& batch, std::size_t first_row, bool narrowed) const {
  const Context& context = engine_.context;
  const bool unmatched_apart = keeps_unmatched(spec_.kind, probe_) && !unmatched_in_place_;
  const Batch keys = batch.select(spec_.keys[probe_]);
  auto matches = table_->probe(context, keys, unmatched_in_place_);
  if (narrowed) matches = conditions_.narrow(batch, std::move(matches));
  const Mask matched = unmatched_apart ? engine_.ops.filled_mask(context, batch.rows) : Mask();
  const bool by_keys = conditions_.empty() && matches->size() > most_marked_pairs * batch.rows;
  if (by_keys && !matched.empty()) table_->contains(context, keys, matched);
  if (by_keys && !matched_keys_.empty()) table_->mark(context, keys, matched_keys_, false);
  return {&batch, first_row, std::move(matches), matched, by_keys};
}

Piece PairJoin::pairs(const Probed& probed, std::uint64_t part, RowPairs candidates) const {
  const RowPairs pairs = conditions_.filter(*probed.batch, std::move(candidates));
  if (!probed.marked) {
    if (!probed.matched.empty()) engine_.ops.mark(engine_.context, pairs.probe, probed.matched);
    if (!matched_build_.empty()) engine_.ops.mark(engine_.context, pairs.build, matched_build_);
  }
  Piece piece{{probed.first_row, part}};
  piece.sides[probe_] = {pairs.probe, probed.batch, probed.first_row};
  piece.sides[build_] = {pairs.build};
  return piece;
}

Piece PairJoin::unmatched(const Probed& probed) const {
  const Mask& matched = probed.matched;
  Piece piece{{probed.first_row, probed.matches->size()}};
  piece.sides[probe_] = {
      matched.empty() ? Selection() : engine_.ops.select(engine_.context, matched, false),
      probed.batch, probed.first_row};
  return piece;
}

void PairJoin::probe(const Batch& batch, std::size_t first_row, RowSink& sink) const {
  const auto emit = [&](const Piece& piece) {
    if (piece.size() > 0) sink.emit(piece);
  };
  const Probed probed = start(batch, first_row);
  for_each_part(engine_, *probed.matches, [&](std::uint64_t part, RowPairs candidates) {
    emit(pairs(probed, part, std::move(candidates)));
  });
  emit(unmatched(probed));
}

Selection PairJoin::leftovers() const {
  const auto& [ops, context] = engine_;
  if (!matched_keys_.empty() && ops.count(context, matched_keys_) > 0)
    ops.unite(context, matched_build_, table_->marked_rows(context, matched_keys_));
  return matched_build_.empty() ? Selection() : ops.select(context, matched_build_, false);
}

void run_pair_join(PlannedJoin& join, double row_bytes, RowSink& sink) {
  const auto table = join.build(TableContent::rows);
  check_table_fits(join, table, row_bytes);
  const JoinJob& job = join.job();
  const PairJoin pairs(join.engine(), job, join.build_side(), table);
  const auto run = [&](RowSink& into) {
    forecast(join, pairs, into);
    for_each_batch(
        join.engine(), job.tables[join.probe_side()],
        [&](const Batch& batch, std::size_t first_row) { pairs.probe(batch, first_row, into); });
    Sides<std::optional<Selection>> leftovers;
    leftovers[join.build_side()] = pairs.leftovers();
    emit_in_pieces(join.engine(), 0, leftovers, into);
  };
  if (!job.spec.ordered || pairs.keeps_left_order()) return run(sink);
  SortingSink sorting(join.engine());
  run(sorting);
  sorting.finish(job, sink);
}

std::uint64_t count_pair_join(PlannedJoin& join) {
  Census census(join.engine(), join.job(), join.build_side(), join.build(TableContent::rows),
                Counting::exact);
  take_census(join, census);
  return census.finish().rows;
}

}  // namespace rabbet
