#include "exec/join/sinks.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/types.hpp"
#include "exec/batches.hpp"
#include "kernels/bits.hpp"

namespace rabbet {
namespace {

/// The right key that holds the very bits of a left column wherever the two match, if there is one.
std::optional<std::size_t> right_twin(const JoinJob& job, std::size_t left) {
  const Type& type = *job.tables.left.schema.fields[left].type;
  if (is_floating(type) || !type.children.empty()) return std::nullopt;
  for (std::size_t k = 0; k < job.spec.keys.left.size(); ++k) {
    const std::size_t right = job.spec.keys.right[k];
    if (job.spec.keys.left[k] == left &&
        same_type(type, *job.tables.right.schema.fields[right].type)) {
      return right;
    }
  }
  return std::nullopt;
}

struct Source {
  Side side;
  std::size_t column;
};

/// A key is read from the probed batch where either side would do, since that is in order.
Source choose_source(const JoinJob& job, const OutputColumn& output, const Piece& piece) {
  if (output.right && (!output.left || !piece.sides.left || job.spec.kind == JoinKind::right)) {
    return {Side::right, *output.right};
  }
  const auto& [left, right] = piece.sides;
  if (left && right && right->batch != nullptr && !left->rows.may_miss) {
    if (const auto twin = right_twin(job, *output.left)) return {Side::right, *twin};
  }
  return {Side::left, *output.left};
}

/// Whether this is a key, and every row of the piece has matched on it.
bool is_matched_key(const JoinSpec& spec, const Piece& piece, Side side, std::size_t column) {
  const auto& partners = piece.sides[other(side)];
  const bool matched = spec.kind == JoinKind::semi || (partners && !partners->rows.may_miss);
  return matched && std::ranges::count(spec.keys[side], column) > 0;
}

}  // namespace

void emit_in_pieces(const Engine& engine, std::uint64_t stage,
                    const Sides<std::optional<Selection>>& rows, RowSink& sink) {
  const std::size_t size = (rows.left ? rows.left : rows.right)->size;
  const std::size_t step = engine.ops.batch_rows(engine.context, size);
  engine.ops.for_each(engine.context, ceil_div(size, step), [&](std::size_t i) {
    Piece piece{{(std::uint64_t{1} << 63) + stage, i}};
    for (const Side side : both_sides) {
      if (rows[side])
        piece.sides[side] = {rows[side]->slice(i * step, std::min(step, size - i * step))};
    }
    sink.emit(piece);
  });
}

Batch gather_piece(const Engine& engine, const JoinJob& job, const Piece& piece, std::size_t first,
                   std::size_t count, TakeRows take) {
  const auto gather = [&](const OutputColumn& output) {
    if (!output.left && !output.right) return piece.mark->slice(first, count);
    const auto [side, column] = choose_source(job, output, piece);
    SideRows from = piece.sides[side].value_or(SideRows{});
    from.rows = piece.sides[side] ? from.rows.slice(first, count)
                                  : engine.ops.missing_rows(engine.context, count);
    Array values = take(side, column, from);
    return output.left && output.right ? engine.ops.cast(engine.context, values, output.field.type)
                                       : values;
  };
  Batch batch{count};
  batch.columns.reserve(job.spec.outputs.size());
  for (const OutputColumn& output : job.spec.outputs) batch.columns.push_back(gather(output));
  return batch;
}

void IndexSink::emit(const Piece& piece) {
  const std::lock_guard lock(mutex_);
  pieces_.emplace(piece.position, piece);
}

JoinIndices IndexSink::finish(bool with_right) {
  const Operators& ops = engine_.ops;
  const Context& context = engine_.context;
  std::vector<std::pair<Piece*, std::size_t>> placed;
  std::size_t size = 0;
  for (auto& [position, piece] : pieces_) {
    placed.emplace_back(&piece, size);
    size += piece.size();
  }
  // A GPU has one piece where the CPU has many, and a copy would add half to its time.
  if (placed.size() == 1 && ops.backend() == Backend::cuda) {
    const auto& [left, right] = placed[0].first->sides;
    const auto is_whole = [](const auto& side) {
      return side && !side->rows.is_run() && side->first_row == 0;
    };
    if (is_whole(left) && (!with_right || is_whole(right))) {
      return {left->rows.rows, with_right ? right->rows.rows : Buffer<RowId>()};
    }
  }
  const Sides<Buffer<RowId>> out{ops.make<RowId>(context.results, size),
                                 ops.make<RowId>(context.results, with_right ? size : 0)};
  ops.for_each(context, placed.size(), [&](std::size_t i) {
    const Piece piece = std::move(*placed[i].first);
    for (const Side side : both_sides) {
      if (out[side].empty()) continue;
      const SideRows from = piece.sides[side] ? *piece.sides[side]
                                              : SideRows{ops.missing_rows(context, piece.size())};
      ops.write_rows(context, from.rows, static_cast<RowId>(from.first_row),
                     out[side].slice(placed[i].second, piece.size()));
    }
  });
  return {out.left, out.right};
}

TableSink::TableSink(const Engine& engine, const JoinJob& job)
    : engine_(engine),
      job_(job),
      whole_{std::vector<WholeColumn>(job.tables.left.schema.fields.size()),
             std::vector<WholeColumn>(job.tables.right.schema.fields.size())} {}

void TableSink::emit(const Piece& piece) {
  const auto make = [&](auto... rows) { return gather(piece, rows...); };
  std::vector<Batch> batches;
  make_fitting_batches(0, piece.size(), make, batches);
  const std::lock_guard lock(mutex_);
  batches_.emplace(piece.position, std::move(batches));
}

void TableSink::expect(const Piece& sample, double times) {
  const Side side = sample.sides.left->batch == nullptr ? Side::left : Side::right;
  std::vector<std::size_t> positions;
  std::vector<Column> columns;
  for (const OutputColumn& output : job_.spec.outputs) {
    const Source source = choose_source(job_, output, sample);
    if (source.side != side) continue;
    positions.push_back(source.column);
    columns.push_back(job_.tables[side].column(source.column));
  }
  const Selection& rows = sample.sides[side]->rows;
  const auto missing = rows.may_miss ? std::ranges::count(rows.rows, no_row) : 0;
  const double expected = (static_cast<double>(rows.size) - static_cast<double>(missing)) * times;
  const GatherForecast forecast{static_cast<std::uint64_t>(expected), rows};
  together_ = {side, positions, engine_.ops.row_gather(engine_.context, columns, forecast)};
}

Batch TableSink::gather(const Piece& piece, std::size_t first, std::size_t count) {
  const auto& whole = piece.sides[together_.side];
  const auto& positions = together_.columns;
  std::vector<Array> taken;
  if (together_.gather && whole && whole->batch == nullptr) {
    taken = together_.gather->take(engine_.context, whole->rows.slice(first, count));
  }
  const auto take_column = [&](Side side, std::size_t column, const SideRows& from) {
    if (side == together_.side && !taken.empty()) {
      const auto found = std::ranges::find(positions, column);
      if (found != positions.end())
        return taken[static_cast<std::size_t>(found - positions.begin())];
    }
    return take(side, column, from,
                !job_.spec.nulls_equal && is_matched_key(job_.spec, piece, side, column));
  };
  return gather_piece(engine_, job_, piece, first, count, take_column);
}

Array TableSink::take(Side side, std::size_t column, const SideRows& from, bool never_null) {
  const Context& context = engine_.context;
  const Selection& rows = from.rows;
  if (from.batch != nullptr) {
    const Array& array = from.batch->columns[column];
    if (rows.is_run() && is_owned(array)) return array.slice(rows.first, rows.size);
    if (never_null && array.children.empty() && validity_of(array) != nullptr) {
      Array valid = array;
      valid.buffers[0] = nullptr;
      return engine_.ops.gather(context, std::move(valid))->take(context, rows);
    }
    if (is_owned(array) || array.children.empty())
      return engine_.ops.gather(context, array)->take(context, rows);
  }
  // A dictionary without an owner must be copied, so that is done once and not for each batch.
  WholeColumn& whole = whole_[side][column];
  {
    const std::lock_guard lock(whole.mutex);
    if (!whole.gather) whole.gather = engine_.ops.gather(context, job_.tables[side].column(column));
  }
  if (from.first_row == 0) return whole.gather->take(context, rows);
  Selection shifted = Selection::run(from.first_row + rows.first, rows.size);
  if (!rows.is_run()) {
    shifted = Selection::sorted(engine_.ops.make<RowId>(context.working, rows.size));
    engine_.ops.write_rows(context, rows, static_cast<RowId>(from.first_row), shifted.rows);
  }
  return whole.gather->take(context, shifted);
}

Table TableSink::finish() {
  Table table;
  for (const OutputColumn& output : job_.spec.outputs) table.schema.fields.push_back(output.field);
  for (auto& [position, batches] : batches_)
    std::ranges::move(batches, std::back_inserter(table.batches));
  return table;
}

}  // namespace rabbet
