#pragma once

// Compact copies of rows. They point into nothing else, so their size is all that they keep alive.

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "exec/spill/room.hpp"

namespace rabbet {

/// Copies rows of every column. Any number of threads may use one at once.
class Copier {
 public:
  Copier(const Room& room, const Table& table);
  Copier(const Room& room, const Batch& batch);

  Array take(const Context& context, std::size_t column, const Selection& rows) const {
    return columns_[column]->take(context, rows);
  }
  Batch take(const Context& context, const Selection& rows) const;

 private:
  std::vector<std::unique_ptr<ColumnGather>> columns_;
};

/// One batch, unless the rows do not fit one array. Runs on the calling thread.
std::vector<Batch> united(const Room& room, const Table& table);

/// Rows of output that are not yet copied.
struct Parcel {
  std::size_t rows = 0;
  std::function<Batch(const Engine&, std::size_t first, std::size_t count)> copy = {};
};

/// Prepares and copies `count` parcels in order, a wave at a time. One that has more than
/// `most_rows` rows, or proves too wide, comes as several batches. A batch counts toward the limit
/// until it is handed over.
Generator<Batch> copy_out(const Room& room, std::size_t count, std::size_t most_rows,
                          std::function<Parcel(std::size_t)> prepare);

/// The same for chosen rows of a table.
Generator<Batch> copy_out(const Room& room, Table table, Selection rows, std::size_t most_rows);

/// The rows to put in a parcel, given what one of them takes on average.
std::size_t parcel_rows(const Room& room, double row_bytes, std::size_t most_rows);

/// The average size of a row.
double row_bytes(Extent extent);
Extent extent_of(const Batch& batch);
Extent extent_of(const Table& table);

}  // namespace rabbet
