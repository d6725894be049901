#include "exec/batches.hpp"

#include <algorithm>
#include <iterator>
#include <memory>

#include "core/types.hpp"
#include "kernels/bits.hpp"

namespace rabbet {
namespace {

/// A batch smaller than this costs more to handle than to copy.
constexpr std::size_t least_batch_rows = 2048;

/// Part of one batch, or the whole of several small ones.
struct Task {
  std::size_t batch, batches;
  std::size_t offset, rows;
  std::size_t first_row;
};

std::vector<Task> plan_tasks(const Table& table, std::size_t batch_rows) {
  std::vector<Task> tasks;
  bool uniting = false;
  for (std::size_t b = 0, first_row = 0; b < table.batches.size();
       first_row += table.batches[b++].rows) {
    const std::size_t rows = table.batches[b].rows;
    if (uniting && rows < least_batch_rows && tasks.back().rows + rows <= batch_rows) {
      ++tasks.back().batches;
      tasks.back().rows += rows;
    } else if (rows > 0) {
      const std::size_t step = round_up(ceil_div(rows, ceil_div(rows, batch_rows)), 64);
      for (std::size_t offset = 0; offset < rows; offset += step) {
        tasks.push_back({b, 1, offset, std::min(step, rows - offset), first_row + offset});
      }
      uniting = rows < least_batch_rows;
    }
  }
  return tasks;
}

}  // namespace

TableGather::TableGather(const Engine& engine, const Schema& schema, std::span<const Batch> batches)
    : context_(engine.context) {
  for (std::size_t c = 0; c < schema.fields.size(); ++c) {
    columns_.push_back(engine.ops.gather(context_, column_of(schema, batches, c)));
  }
}

TableGather::TableGather(const Engine& engine, const Batch& batch) : context_(engine.context) {
  for (const Array& array : batch.columns) {
    // Each part of a batch would otherwise hold, and send, the values of all its views.
    const bool views = array.type->layout == Layout::view;
    columns_.push_back(views ? engine.ops.compact_gather(context_, array)
                             : engine.ops.gather(context_, array));
  }
}

std::vector<Batch> TableGather::take(const Selection& rows) const {
  std::vector<Batch> batches;
  const auto make = [&](std::size_t first, std::size_t count) {
    Batch batch{count};
    for (const auto& column : columns_)
      batch.columns.push_back(column->take(context_, rows.slice(first, count)));
    return batch;
  };
  make_fitting_batches(0, rows.size, make, batches);
  return batches;
}

void for_each_batch(const Engine& engine, const Table& table,
                    FunctionRef<void(const Batch&, std::size_t)> use) {
  const auto tasks = plan_tasks(table, engine.ops.batch_rows(engine.context, table.rows()));
  engine.ops.for_each(engine.context, tasks.size(), [&](std::size_t i) {
    const Task& task = tasks[i];
    const Batch* first = &table.batches[task.batch];
    engine.context.advance(task.rows);
    if (task.rows == first->rows) return use(*first, task.first_row);
    if (task.batches == 1) return use(first->slice(task.offset, task.rows), task.first_row);
    // The united batch may be shared with the result, so it is charged as one.
    const TableGather small(engine, table.schema, {first, task.batches});
    std::size_t first_row = task.first_row;
    for (const Batch& united : small.take(Selection::run(0, task.rows))) {
      use(united, first_row);
      first_row += united.rows;
    }
  });
}

void make_fitting_batches(std::size_t first, std::size_t count,
                          FunctionRef<Batch(std::size_t, std::size_t)> make,
                          std::vector<Batch>& out) {
  try {
    out.push_back(make(first, count));
    return;
  } catch (const ChunkTooLarge&) {
    if (count <= 1) throw;
  }
  make_fitting_batches(first, count / 2, make, out);
  make_fitting_batches(first + count / 2, count - count / 2, make, out);
}

Table take_rows(const Engine& engine, const Table& table, const Selection& rows) {
  if (rows.size == 0) return {table.schema};
  const auto owned = [](const Batch& batch) {
    return std::ranges::all_of(batch.columns, is_owned);
  };
  if (rows.is_run() && std::ranges::all_of(table.batches, owned))
    return table.slice(rows.first, rows.size);

  const TableGather gather(engine, table);
  const std::size_t step = engine.ops.batch_rows(engine.context, rows.size);
  std::vector<std::vector<Batch>> parts(ceil_div(rows.size, step));
  engine.ops.for_each(engine.context, parts.size(), [&](std::size_t i) {
    parts[i] = gather.take(rows.slice(i * step, std::min(step, rows.size - i * step)));
  });
  Table taken{table.schema};
  for (auto& part : parts) std::ranges::move(part, std::back_inserter(taken.batches));
  return taken;
}

Table filter_rows(const Engine& engine, const Table& table, const Mask& mask, bool wanted) {
  return take_rows(engine, table, engine.ops.select(engine.context, mask, wanted));
}

}  // namespace rabbet
