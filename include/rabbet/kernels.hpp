#pragma once

// The kernels on their own, for those who bring their own planner and operators.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "rabbet/buffer.hpp"
#include "rabbet/join.hpp"
#include "rabbet/options.hpp"
#include "rabbet/table.hpp"

namespace rabbet {

struct Pairs {
  Buffer<RowId> probe;  ///< Rows of the probed batch, ascending.
  Buffer<RowId> build;  ///< As long as `probe`; ascending for each probe row.
};

/// The matches of one probed batch, to be taken in pieces of any size.
class Probe {
 public:
  struct State;
  explicit Probe(std::shared_ptr<State> state) : state_(std::move(state)) {}

  /// How many pairs there are in all.
  std::uint64_t size() const;
  /// The next pairs, at most `limit` of them; empty once all are taken.
  Pairs next(std::size_t limit = 65536);

 private:
  std::shared_ptr<State> state_;
};

struct BuildOptions {
  bool nulls_equal = false;
  /// Keeps no rows, so that only `contains` works. A direct table is then a bitmap.
  bool keys_only = false;
  Hints hints = {};  ///< `strategy` is `hash` or `direct`. `bloom_filter` is off unless set.
  Resources resources = {};
};

/// A table over the rows of some key columns. Any number of threads may probe one at once, with
/// keys of any comparable types. Keys without an owner must outlive it.
class JoinTable {
 public:
  explicit JoinTable(const Input& keys, const BuildOptions& options = {});

  Probe probe(const Batch& keys) const;
  Probe probe(const Array& key) const { return probe(Batch{key.length, {key}}); }

  /// 1 for each row that has a match, else 0.
  Buffer<std::uint8_t> contains(const Batch& keys) const;
  Buffer<std::uint8_t> contains(const Array& key) const {
    return contains(Batch{key.length, {key}});
  }

  Strategy strategy() const;
  std::size_t bytes() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// The first row of each key, ascending. The kernel behind `distinct`, with the same hints.
Buffer<RowId> distinct_rows(const Input& keys, const RunOptions& options = {});

/// The given rows, in that order; `no_row` gives NULLs. Throws `ValueError` for any other row that
/// the source lacks.
Table gather(const Table& source, std::span<const RowId> rows, const RunOptions& options = {});
Column gather(const Column& source, std::span<const RowId> rows, const RunOptions& options = {});
/// These rows may be on the device.
Table gather(const Table& source, const Buffer<RowId>& rows, const RunOptions& options = {});
Column gather(const Column& source, const Buffer<RowId>& rows, const RunOptions& options = {});

}  // namespace rabbet
