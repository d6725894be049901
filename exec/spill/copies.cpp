#include "exec/spill/copies.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "core/footprint.hpp"
#include "core/types.hpp"
#include "exec/batches.hpp"
#include "kernels/bits.hpp"

namespace rabbet {
namespace {

/// A batch with a budget of its own, which can so be taken off the call's account.
struct Outgoing {
  BudgetPtr budget;
  Batch batch;

  Batch hand_over() {
    detach(*budget);
    return std::move(batch);
  }
};

/// Nothing if the rows are much wider than expected. A single row may take all that there is.
std::optional<Outgoing> try_copy(const Room& room, const Parcel& parcel, std::size_t first,
                                 std::size_t count, std::size_t most_bytes) {
  Engine engine = room.engine();
  engine.context.results = std::make_shared<MemoryBudget>(
      count > 1 ? most_bytes : MemoryBudget::unlimited, room.context().working);
  try {
    return Outgoing{engine.context.results, parcel.copy(engine, first, count)};
  } catch (const LimitReached&) {
    if (count == 1) throw;
  } catch (const ChunkTooLarge&) {
    if (count == 1) throw;
  }
  return std::nullopt;
}

Generator<Batch> copy_in_steps(const Room& room, Parcel parcel, std::size_t most_rows) {
  const std::size_t most_bytes = 2 * room.wave_size() * room.batch_bytes();
  for (std::size_t first = 0, step = most_rows; first < parcel.rows;) {
    room.context().check_stop();
    const std::size_t count = std::min(step, parcel.rows - first);
    std::optional<Outgoing> out = try_copy(room, parcel, first, count, most_bytes);
    step = out ? std::min(most_rows, count + count / 4 + 1) : ceil_div(count, 4);
    if (!out) continue;
    first += count;
    co_yield out->hand_over();
  }
}

}  // namespace

// Only an ordered dictionary is copied up front, and every batch that the caller keeps shares it.
Copier::Copier(const Room& room, const Table& table) {
  for (std::size_t c = 0; c < table.schema.fields.size(); ++c) {
    columns_.push_back(room.ops().compact_gather(room.outward().context, table.column(c)));
  }
}

Copier::Copier(const Room& room, const Batch& batch) {
  for (const Array& array : batch.columns) {
    columns_.push_back(room.ops().compact_gather(room.outward().context, array));
  }
}

Batch Copier::take(const Context& context, const Selection& rows) const {
  Batch batch{rows.size};
  batch.columns.reserve(columns_.size());
  for (const auto& column : columns_) batch.columns.push_back(column->take(context, rows));
  return batch;
}

std::vector<Batch> united(const Room& room, const Table& table) {
  const Copier copier(room, table);
  const auto copy = [&](std::size_t first, std::size_t count) {
    return copier.take(room.context(), Selection::run(first, count));
  };
  std::vector<Batch> batches;
  make_fitting_batches(0, table.rows(), copy, batches);
  return batches;
}

Generator<Batch> copy_out(const Room& room, std::size_t count, std::size_t most_rows,
                          std::function<Parcel(std::size_t)> prepare) {
  struct Task {
    Parcel parcel;
    std::optional<Outgoing> out;
  };
  for (std::size_t first = 0; first < count; first += room.wave_size()) {
    std::vector<Task> wave(std::min(room.wave_size(), count - first));
    room.ops().for_each(room.context(), wave.size(), [&](std::size_t i) {
      auto& [parcel, out] = wave[i];
      parcel = prepare(first + i);
      // A lone row is left to its turn, as several large ones might not fit at once.
      if (parcel.rows <= 1 || parcel.rows > most_rows) return;
      out = try_copy(room, parcel, 0, parcel.rows, 2 * room.batch_bytes());
      if (out) parcel = {};
    });
    for (Task& task : wave) {
      if (task.out) co_yield task.out->hand_over();
      if (task.parcel.rows == 0) continue;
      Generator<Batch> steps = copy_in_steps(room, std::move(task.parcel), most_rows);
      while (auto batch = steps.next()) co_yield std::move(*batch);
    }
  }
}

Generator<Batch> copy_out(const Room& room, Table table, Selection rows, std::size_t most_rows) {
  const std::size_t step = parcel_rows(room, row_bytes(extent_of(table)), most_rows);
  const auto copier = std::make_shared<const Copier>(room, table);
  return copy_out(room, ceil_div(rows.size, step), most_rows, [=](std::size_t i) {
    const Selection part = rows.slice(i * step, std::min(step, rows.size - i * step));
    return Parcel{part.size, [=](const Engine& engine, std::size_t first, std::size_t count) {
                    return copier->take(engine.context, part.slice(first, count));
                  }};
  });
}

// Very small batches are cut from a larger parcel, so that they do not each cost a task.
std::size_t parcel_rows(const Room& room, double row_bytes, std::size_t most_rows) {
  constexpr std::size_t least = 256;
  return std::min(room.batch_rows(row_bytes),
                  most_rows < least ? most_rows * (least / most_rows) : most_rows);
}

double row_bytes(Extent extent) {
  return static_cast<double>(extent.bytes) /
         static_cast<double>(std::max<std::uint64_t>(extent.rows, 1));
}

Extent extent_of(const Batch& batch) { return {batch.rows, footprint(batch)}; }
Extent extent_of(const Table& table) { return {table.rows(), footprint(table)}; }

}  // namespace rabbet
