#pragma once

// Cuts tables into batches of the backend's size, and gathers rows into such batches.

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "core/function_ref.hpp"
#include "core/layout.hpp"
#include "exec/call.hpp"

namespace rabbet {

/// Copies chosen rows of every column. The engine must outlive it.
class TableGather {
 public:
  TableGather(const Engine& engine, const Table& table)
      : TableGather(engine, table.schema, table.batches) {}
  TableGather(const Engine& engine, const Schema& schema, std::span<const Batch> batches);
  TableGather(const Engine& engine, const Batch& batch);

  /// One batch, or more if the rows do not fit one. Runs on the calling thread.
  std::vector<Batch> take(const Selection& rows) const;

 private:
  const Context& context_;
  std::vector<std::unique_ptr<ColumnGather>> columns_;
};

/// Calls `use(batch, its first row)` from several threads, slicing large batches and uniting small.
void for_each_batch(const Engine& engine, const Table& table,
                    FunctionRef<void(const Batch&, std::size_t)> use);

/// Appends `make(first, count)` to `out`; where that throws `ChunkTooLarge`, each half instead.
void make_fitting_batches(std::size_t first, std::size_t count,
                          FunctionRef<Batch(std::size_t, std::size_t)> make,
                          std::vector<Batch>& out);

/// The given rows, as a result: a run of owned rows is shared, anything else copied.
Table take_rows(const Engine& engine, const Table& table, const Selection& rows);

/// The rows where the mask is `wanted`.
Table filter_rows(const Engine& engine, const Table& table, const Mask& mask, bool wanted);

}  // namespace rabbet
