#include "exec/join/bounded.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "exec/host_gathers.hpp"

namespace rabbet {

BoundedJoin::BoundedJoin(Call& call, const JoinJob& job, JoinOptions options,
                         std::optional<Plan> chosen)
    : job_(job),
      options_(std::move(options)),
      chosen_(std::move(chosen)),
      room_(call),
      engine_(room_.for_result()) {}

StreamedJoin& BoundedJoin::start(JoinSpec spec) {
  spec.ordered = spec.ordered || is_existence(spec.kind);
  spec.outputs.clear();
  if (spec.kind == JoinKind::mark) spec.outputs.push_back({{"mark", make_type("b")}});
  join_.reset();
  join_ = std::make_unique<StreamedJoin>(room_, std::move(spec), job_.tables.left,
                                         job_.tables.right, options_);
  options_.validate = Cardinality::many_to_many;  // Once is enough.
  return *join_;
}

bool BoundedJoin::emit_rows(RowSink& sink, std::uint64_t most_rows) {
  const JoinKind kind = job_.spec.kind;
  StreamedJoin& join = start(job_.spec);
  Sides<std::optional<std::size_t>> numbers{join.output_row_numbers(Side::left)};
  if (!is_existence(kind)) numbers.right = join.output_row_numbers(Side::right);
  Generator<Batch> batches = join.rows(max_rows);
  for (std::uint64_t first = 0, rows = 0; !batches.ended();) {
    std::vector<Batch> wave;
    for (std::optional<Batch> batch; wave.size() < room_.wave_size() && (batch = batches.next());) {
      rows += batch->rows;
      wave.push_back(std::move(*batch));
    }
    if (rows > most_rows) return false;
    engine_.ops.for_each(engine_.context, wave.size(), [&](std::size_t i) {
      Piece piece{{first + i, 0}};
      for (const Side side : both_sides) {
        if (!numbers[side]) continue;
        const Array& column = wave[i].columns[*numbers[side]];
        const Mask nulls = engine_.ops.nulls(engine_.context, column);
        if (engine_.ops.count(engine_.context, nulls) == column.length) continue;
        piece.sides[side] = {engine_.ops.rows_from(engine_.context, column, 0)};
      }
      if (kind == JoinKind::mark) piece.mark = wave[i].columns[0];
      sink.emit(piece);
    });
    first += wave.size();
  }
  return true;
}

// Counting first would double the work, so it waits until the result looks suspiciously large. An
// ordered join cannot wait, since its whole result goes to disk before the first row shows.
void BoundedJoin::run(double row_bytes, FunctionRef<RowSink&()> make_sink) {
  const double fitting_rows = static_cast<double>(engine_.context.results->available()) / row_bytes;
  const auto left = static_cast<double>(job_.tables.left.rows());
  const auto right = static_cast<double>(job_.tables.right.rows());
  if (!is_existence(job_.spec.kind) && left * right > fitting_rows) {
    const double suspicious = std::clamp(2 * (left + right), fitting_rows / 64, fitting_rows / 3);
    if (!job_.spec.ordered && emit_rows(make_sink(), static_cast<std::uint64_t>(suspicious)))
      return;
    make_sink();
    check_result_fits(engine_, row_bytes,
                      [&](Counting how) { return start(job_.spec).count(how); });
  }
  emit_rows(make_sink(), std::numeric_limits<std::uint64_t>::max());
}

std::uint64_t BoundedJoin::count() { return start(job_.spec).count(Counting::exact).rows; }

Array BoundedJoin::matched() {
  JoinSpec spec = job_.spec;
  spec.kind = JoinKind::mark;
  StreamedJoin& join = start(std::move(spec));
  join.ignore_unknowns();
  Column marks(join.schema().fields[0].type, {});
  Generator<Batch> batches = join.rows(max_rows);
  while (auto batch = batches.next()) marks.chunks.push_back(std::move(batch->columns[0]));
  const auto& context = engine_.context;
  return engine_.ops.gather(context, marks)->take(context, Selection::run(0, marks.rows()));
}

Plan BoundedJoin::plan() const {
  Plan plan = join_->plan();
  note_host_gathers(plan, engine_.ops, output_schema(job_.spec));
  if (!chosen_) return plan;
  plan.predicted_seconds = chosen_->predicted_seconds;
  plan.predicted_bytes = chosen_->predicted_bytes;
  plan.candidates = chosen_->candidates;
  plan.planning_seconds = chosen_->planning_seconds;
  return plan;
}

}  // namespace rabbet
