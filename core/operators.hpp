#pragma once

// What a backend implements. It knows keys, rows and masks, and nothing of join kinds. Every buffer
// that crosses this interface lies in the backend's own memory and is charged to the context.
// An `Array` says for itself where it lies, and one made from it lies in the same place.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/context.hpp"
#include "core/function_ref.hpp"
#include "core/selection.hpp"
#include "rabbet/options.hpp"
#include "rabbet/table.hpp"

namespace rabbet {

struct RowPairs {
  Selection probe;  ///< Rows of the probed batch, ascending.
  Selection build;  ///< As many rows of the build table; ascending for each probe row.

  std::size_t size() const { return probe.size; }
};

struct HeavyRow {
  RowId row = no_row;
  std::size_t count = 0;
};

/// The pairs of one probed batch, not yet written out. Threads may take parts of it at once.
class Matches {
 public:
  virtual ~Matches() = default;

  virtual std::uint64_t size() const = 0;
  virtual RowPairs pairs(const Context&, std::uint64_t first, std::size_t count) const = 0;
  /// The probe row with the most pairs.
  virtual HeavyRow heaviest() const = 0;
  /// For each probe row that is not `done`: its next `take` pairs after the first `skip`.
  virtual std::unique_ptr<Matches> window(const Context&, std::size_t skip, std::size_t take,
                                          const Mask& done) const = 0;
};

/// What a table keeps. Each level allows the calls of those before it.
enum class TableContent : std::uint8_t {
  keys,   ///< `contains`.
  marks,  ///< `mark` and `marked_rows`.
  rows,   ///< `probe` and `heaviest`.
};

/// A table over the build side's keys. It is probed with batches of key columns of any comparable
/// types, by any number of threads at once.
class KeyTable {
 public:
  virtual ~KeyTable() = default;

  virtual std::size_t bytes() const = 0;
  /// The distinct keys that can match; for a bitmap, an upper bound.
  virtual std::size_t keys() const = 0;
  /// Speeds up misses at some cost to hits. Only hash tables take one. Call it before probing.
  virtual void add_bloom_filter(const Context&) = 0;

  virtual void contains(const Context&, const Batch& keys, const Mask& out) const = 0;

  /// The size of the mask that `mark` takes.
  virtual std::size_t mark_count() const = 0;
  /// Marks the keys that the batch has. With `counted`, which may be slower, returns how many this
  /// call was the first to mark.
  virtual std::size_t mark(const Context&, const Batch& keys, const Mask& marks,
                           bool counted) const = 0;
  /// For each build row, whether its key is marked.
  virtual Mask marked_rows(const Context&, const Mask& marks) const = 0;

  /// With `keep_unmatched`, a probe row that has no partner pairs with `no_row`.
  virtual std::unique_ptr<Matches> probe(const Context&, const Batch& keys,
                                         bool keep_unmatched) const = 0;
  /// A build row of the key that most rows have.
  virtual HeavyRow heaviest() const = 0;
};

/// How one join or look-up searches an index.
struct IndexUse {
  bool nulls_equal = false;
  bool once_per_key = false;  ///< Hashes each batch first, and searches for its distinct keys only.
};

/// A search structure that outlives any one call. Any number of threads may use one at once.
class KeyIndex {
 public:
  virtual ~KeyIndex() = default;

  /// A view that allows every call but `add_bloom_filter`. It takes no time to make.
  virtual std::shared_ptr<KeyTable> table(IndexUse) const = 0;
};

/// One end of a batch of ranges.
struct KeyBound {
  Batch keys;  ///< Leading key columns; none for an open end.
  bool inclusive = true;
};

/// An index that keeps its rows in key order: each column ascending, with NULL last.
class SortedKeyIndex : public KeyIndex {
 public:
  /// Pairs each row of the bounds with the rows between them, in key order. An open high end stops
  /// where the first column turns NULL. Without `nulls_equal`, a bound with a NULL gives no rows.
  virtual std::unique_ptr<Matches> between(const Context&, const KeyBound& low,
                                           const KeyBound& high, bool nulls_equal) const = 0;
};

/// Estimates from a few thousand rows. Any of them can be wrong.
struct KeySample {
  double distinct = 0;
  double null_share = 0;
  /// Rows that repeat the row before, as a share of all.
  double repeat_share = 0;
  /// A lower bound on `KeySet::span`; absent if that is.
  std::optional<std::uint64_t> span;
  int code_words = 1;
  bool hashed = false;  ///< Keys are too long for a code, so each match is confirmed.
  bool sorted = false;
  bool clustered = false;  ///< Neighbours are in order, whether or not the whole is.
  /// Rows whose keys are so common that the sample met them again, as a share of all.
  double common_share = 0;
  /// Of the sampled keys, in host memory; equal for equal keys of one domain. May be left empty.
  Buffer<std::uint64_t> hashes = {};
};

struct TableSpec {
  Strategy strategy = Strategy::hash;
  TableContent content = TableContent::rows;
  std::size_t expected_keys = 0;  ///< Tables grow, so a wrong figure costs time only.
  bool any_order = false;         ///< `probe` may give a batch's rows in any order.
};

/// Rows grouped by key. Groups are numbered in the order of their first rows.
struct Grouping {
  Selection first_rows;
  /// Each row's group. Empty if not asked for, if every row is its own group, and where, as
  /// under `merge`, each group runs from its first row to the next group's.
  Buffer<RowId> ids;
  /// Writes the groups of any rows, and `no_row` for a key that has none. Threads may call it at
  /// once. Only the CPU's `hash` and `direct` give one, and only for the content `rows`.
  std::function<void(const Context&, const Batch& keys, RowId* ids)> find = {};
};

/// A batch's rows, by partition.
struct PartitionedRows {
  Buffer<RowId> rows;    ///< Ascending within each partition.
  Buffer<RowId> starts;  ///< Of each partition, and the last one's end. Always in host memory.

  std::size_t size(std::size_t part) const { return starts[part + 1] - starts[part]; }
  Selection operator[](std::size_t part) const {
    return Selection::sorted(rows.slice(starts[part], size(part)));
  }
};

/// A sum of each group's values, or one step towards it.
struct SumSpec {
  enum class Output : std::uint8_t { total, average, state };

  TypePtr values;            ///< The type of the terms.
  bool from_states = false;  ///< The column holds earlier states of such terms, not the terms.
  Output output = Output::total;
  TypePtr type;  ///< Of the output. A state is fixed-size binary; see `kernels/aggregates.hpp`.
  std::string name = {};  ///< Of the terms' column, for messages.
};

/// One thing to work out for each group.
struct Fold {
  enum class Kind : std::uint8_t {
    count,     ///< The rows that are not `skipped`, plus any earlier counts that `column` holds.
    sum,       ///< NULL without values. Throws `OverflowError` if an exact total does not fit.
    least,     ///< The first row with the least value; `no_row` without values.
    greatest,  ///< Likewise.
  };

  Kind kind = Kind::count;
  std::optional<Column> column = {};
  Mask skipped = {};
  SumSpec sum = {};
};

/// The rows of a table whose `Grouping` covers only its leading ones, and has `find`.
struct LaterRows {
  const Table& keys;  ///< Of all the rows.
  /// Groups the rows that `find` does not know, as a table of their own.
  FunctionRef<Grouping(const Selection& rows)> group;
};

struct FoldedGroups {
  struct Answer {
    Array values = {};    ///< Of a count or a sum.
    Selection rows = {};  ///< Of an extreme.
  };

  Selection first_rows;
  std::vector<Answer> answers = {};  ///< One for each fold, with a value for each group.
};

/// The key columns of one input, with what has been learnt about them. Not for concurrent use.
class KeySet {
 public:
  virtual ~KeySet() = default;

  /// Reads `size` rows, which are at most all.
  virtual KeySample sample(const Context&, std::size_t size) = 0;
  /// The entries that a direct table needs, less one. Absent if keys do not pack into 64 bits.
  virtual std::optional<std::uint64_t> span(const Context&) = 0;
  /// The distinct keys, if the rows are sorted by key, each column in either direction.
  virtual std::optional<std::size_t> sorted_keys(const Context&) = 0;

  /// `direct` needs a `span`, and `merge` needs `sorted_keys`.
  virtual std::shared_ptr<KeyTable> build(const Context&, const TableSpec&) = 0;
  /// For a set made with `nulls_equal`. Gives `ids` unless the content is `keys`.
  virtual Grouping group(const Context&, const TableSpec&) = 0;
  /// For a set made with `nulls_equal`. `merge` gives a `SortedKeyIndex`, whatever the rows' order.
  virtual std::shared_ptr<KeyIndex> index(const Context&, const TableSpec&) = 0;
};

/// Keeps the pairs for which `probe value <op> build value` holds.
class PairFilter {
 public:
  virtual ~PairFilter() = default;
  virtual RowPairs filter(const Context&, const Array& probe, const RowPairs&) const = 0;
};

/// Copies chosen rows of one column of any type. Any number of threads may use one at once.
class ColumnGather {
 public:
  virtual ~ColumnGather() = default;

  /// A new array of the column's type, charged to `context.results`; `no_row` gives NULL. Runs on
  /// the calling thread. Throws `ChunkTooLarge` if the rows do not fit one array.
  virtual Array take(const Context& context, const Selection& rows) const = 0;
};

/// What a gather can expect to be asked for.
struct GatherForecast {
  std::uint64_t rows = 0;  ///< In all, without the missing ones.
  Selection sample;        ///< Some of them, in order.
};

/// Like a `ColumnGather` for each of several columns, all asked for the same rows.
class RowGather {
 public:
  virtual ~RowGather() = default;
  virtual std::vector<Array> take(const Context& context, const Selection& rows) const = 0;
};

class Operators {
 public:
  virtual ~Operators() = default;

  virtual Backend backend() const = 0;
  virtual std::size_t workers(const Context&) const = 0;
  /// The batch size that suits an input of this many rows.
  virtual std::size_t batch_rows(const Context&, std::uint64_t rows) const = 0;
  /// Runs every task, on as many threads as suit the backend. Calls may nest.
  virtual void for_each(const Context&, std::size_t tasks,
                        FunctionRef<void(std::size_t)> task) const = 0;

  /// Every column of `keys` is a key column; there may be none.
  virtual std::unique_ptr<KeySet> key_set(const Table& keys, bool nulls_equal) const = 0;
  virtual std::unique_ptr<PairFilter> pair_filter(Column build, Comparison) const = 0;
  virtual std::unique_ptr<ColumnGather> gather(const Context&, Column) const = 0;
  /// Null unless that would be quicker than a `gather` for each column.
  virtual std::unique_ptr<RowGather> row_gather(const Context&, std::span<const Column>,
                                                const GatherForecast&) const {
    return nullptr;
  }
  /// Whether a backend with memory of its own leaves this column's gather to the host.
  virtual bool gathers_on_host(const Column&) const { return false; }
  /// To a type that `common_type` gave.
  virtual Array cast(const Context&, const Array&, const TypePtr& target) const = 0;

  /// Sends each row to one of `parts` by the `ValueHash` of its key, NULL being one more value.
  /// Runs on the calling thread.
  virtual PartitionedRows partition(const Context&, const Batch& keys, std::size_t parts,
                                    std::uint64_t seed) const = 0;

  // For rows that spill. Their numbers in their input have 64 bits.

  /// Like `gather`, but a result points into nothing else, an ordered dictionary apart.
  virtual std::unique_ptr<ColumnGather> compact_gather(const Context&, Column) const = 0;
  /// `first`, `first + 1`, ..., as a `uint64` column in working memory.
  virtual Array row_numbers(const Context&, std::uint64_t first, std::size_t count) const = 0;
  /// Each number less `base`, which must leave a `RowId`. NULL gives `no_row`.
  virtual Selection rows_from(const Context&, const Array& numbers, std::uint64_t base) const = 0;
  /// Sends each row to part `(number - base) >> shift`. Runs on the calling thread.
  virtual PartitionedRows partition_numbers(const Context&, const Array& numbers,
                                            std::uint64_t base, int shift,
                                            std::size_t parts) const = 0;

  /// One value of a key column, as a message shows it.
  virtual std::string describe(const Column&, RowId row) const = 0;

  /// Uninitialised memory.
  virtual Buffer<std::byte> allocate(const BudgetPtr&, std::size_t bytes) const = 0;
  virtual void fill(const Context&, const Mask&, bool value) const = 0;
  virtual std::size_t count(const Context&, const Mask&) const = 0;
  virtual Selection select(const Context&, const Mask&, bool wanted) const = 0;
  /// Sets the mask at these rows, `no_row` apart. Threads may mark one mask at once.
  virtual void mark(const Context&, const Selection& rows, const Mask&) const = 0;
  /// Where the column is NULL. Empty if it is nowhere.
  virtual Mask nulls(const Context&, const Column&) const = 0;
  /// `into` becomes `into | other`.
  virtual void unite(const Context&, const Mask& into, const Mask& other) const = 0;
  /// A result column: true where `values` is set, else NULL where `unknown`, if not empty, is.
  virtual Array booleans(const Context&, const Mask& values, const Mask& unknown) const = 0;

  /// `size` times `no_row`.
  virtual Selection missing_rows(const Context&, std::size_t size) const = 0;
  /// Writes each row plus `base`; `no_row` stays as it is.
  virtual void write_rows(const Context&, const Selection&, RowId base,
                          const Buffer<RowId>& out) const = 0;
  /// The rows, all below `limit`, that any of the lists has: ascending, and each once. While they
  /// are few, neither time nor memory grows with `limit`.
  virtual Selection unite_rows(const Context&, std::span<const Selection> lists,
                               std::size_t limit) const = 0;
  /// Sorts `keys` stably, and moves `values`, if not empty, with them. Keys are below `limit`.
  virtual void sort_rows(const Context&, const Buffer<RowId>& keys, const Buffer<RowId>& values,
                         std::size_t limit) const = 0;

  /// Groups without `ids` are runs, which may be empty. `later` is null unless they have `find`.
  virtual FoldedGroups fold_groups(const Context&, const Grouping&, std::size_t rows,
                                   std::span<const Fold>, const LaterRows* later) const = 0;
  /// A group has m rows before `split` and n from there on. Gives its first row min(m, n) times,
  /// or with `excess`, as many times as m exceeds n.
  virtual Selection repeat_first_rows(const Context&, const Grouping&, std::size_t rows,
                                      std::size_t split, bool excess) const = 0;

  /// The first `count` rows of a stable sort by every column of `keys`, with NULLs last.
  virtual Selection top_rows(const Context&, const Table& keys, const std::vector<bool>& descending,
                             std::size_t count) const = 0;
  /// Integers that order the values as they first appear in the dictionaries of the column `order`.
  /// NULL for a value that those lack.
  virtual Column dictionary_ranks(const Context&, const Column&, const Column& order) const = 0;
  /// Sets `out` where `value <op> bound` holds. `bound` has one row.
  virtual void mark_comparison(const Context&, const Column& values, Comparison op,
                               const Array& bound, const Mask& out) const = 0;
  virtual void invert(const Context&, const Mask&) const = 0;

  template <class T>
  Buffer<T> make(const BudgetPtr& budget, std::size_t count) const {
    const auto bytes = allocate(budget, count * sizeof(T));
    return {reinterpret_cast<T*>(bytes.data()), count, bytes.owner(), bytes.location()};
  }

  Mask filled_mask(const Context& context, std::size_t size, bool value = false) const {
    auto mask = make<std::uint8_t>(context.working, size);
    fill(context, mask, value);
    return mask;
  }
};

}  // namespace rabbet
