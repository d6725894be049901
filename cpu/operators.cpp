#include "cpu/operators.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "cpu/aggregate/folds.hpp"
#include "cpu/gather/cast.hpp"
#include "cpu/gather/gather.hpp"
#include "cpu/gather/packed_rows.hpp"
#include "cpu/keys/compare.hpp"
#include "cpu/keys/describe.hpp"
#include "cpu/masks.hpp"
#include "cpu/parallel.hpp"
#include "cpu/partition.hpp"
#include "cpu/ranking/bound.hpp"
#include "cpu/ranking/top_rows.hpp"
#include "cpu/row_union.hpp"
#include "cpu/tables/interning.hpp"
#include "cpu/tables/key_set.hpp"
#include "cpu/tables/row_groups.hpp"

namespace rabbet::cpu {
namespace {

class CpuOperators final : public Operators {
 public:
  Backend backend() const override { return Backend::cpu; }
  std::size_t workers(const Context& context) const override { return thread_count(context); }

  // Small enough to stay in cache and to give each thread several; large enough that a result does
  // not come in needlessly many chunks.
  std::size_t batch_rows(const Context& context, std::uint64_t rows) const override {
    constexpr std::size_t least = morsel_rows / 4;
    if (rows <= least) return least;
    return std::clamp(round_up(rows / (4 * workers(context)), block_rows), least, 2 * morsel_rows);
  }

  void for_each(const Context& context, std::size_t tasks,
                FunctionRef<void(std::size_t)> task) const override {
    parallel_for(context, tasks, task);
  }

  std::unique_ptr<KeySet> key_set(const Table& keys, bool nulls_equal) const override {
    return make_key_set(keys, nulls_equal);
  }
  std::unique_ptr<PairFilter> pair_filter(Column build, Comparison op) const override {
    return make_pair_filter(std::move(build), op);
  }
  std::unique_ptr<ColumnGather> gather(const Context& context, Column column) const override {
    return make_gather(context, std::move(column));
  }
  std::unique_ptr<RowGather> row_gather(const Context& context, std::span<const Column> columns,
                                        const GatherForecast& forecast) const override {
    return make_packed_rows(context, columns, forecast);
  }
  Array cast(const Context& context, const Array& array, const TypePtr& target) const override {
    return cpu::cast(context, array, target);
  }
  PartitionedRows partition(const Context& context, const Batch& keys, std::size_t parts,
                            std::uint64_t seed) const override {
    return partition_rows(context, keys, parts, seed);
  }
  std::unique_ptr<ColumnGather> compact_gather(const Context& context,
                                               Column column) const override {
    return make_gather(context, std::move(column), Dictionaries::used);
  }
  Array row_numbers(const Context& context, std::uint64_t first, std::size_t count) const override {
    const auto numbers = context.allocate<std::uint64_t>(count);
    std::iota(numbers.begin(), numbers.end(), first);
    return Array::of(numbers);
  }
  Selection rows_from(const Context& context, const Array& numbers,
                      std::uint64_t base) const override {
    return cpu::rows_from(context, numbers, base);
  }
  PartitionedRows partition_numbers(const Context& context, const Array& numbers,
                                    std::uint64_t base, int shift,
                                    std::size_t parts) const override {
    return cpu::partition_numbers(context, numbers, base, shift, parts);
  }
  std::string describe(const Column& column, RowId row) const override {
    return describe_value(column, row);
  }

  Buffer<std::byte> allocate(const BudgetPtr& budget, std::size_t bytes) const override {
    return allocate_bytes(budget, bytes);
  }
  void fill(const Context& context, const Mask& mask, bool value) const override {
    fill_mask(context, mask, value);
  }
  std::size_t count(const Context& context, const Mask& mask) const override {
    return count_mask(context, mask);
  }
  Selection select(const Context& context, const Mask& mask, bool wanted) const override {
    return select_mask(context, mask, wanted);
  }
  void mark(const Context& context, const Selection& rows, const Mask& mask) const override {
    mark_rows(context, rows, mask);
  }
  Mask nulls(const Context& context, const Column& column) const override {
    return null_mask(context, column);
  }
  void unite(const Context& context, const Mask& into, const Mask& other) const override {
    unite_masks(context, into, other);
  }
  Array booleans(const Context& context, const Mask& values, const Mask& unknown) const override {
    return to_booleans(context, values, unknown);
  }

  Selection missing_rows(const Context& context, std::size_t size) const override {
    const auto rows = context.allocate<RowId>(size);
    std::ranges::fill(rows, no_row);
    return Selection::list(rows, true);
  }
  void write_rows(const Context& context, const Selection& rows, RowId base,
                  const Buffer<RowId>& out) const override {
    cpu::write_rows(context, rows, base, out);
  }
  Selection unite_rows(const Context& context, std::span<const Selection> lists,
                       std::size_t limit) const override {
    return cpu::unite_rows(context, lists, limit);
  }
  void sort_rows(const Context& context, const Buffer<RowId>& keys, const Buffer<RowId>& values,
                 std::size_t limit) const override {
    cpu::sort_rows(context, keys, values, limit);
  }

  FoldedGroups fold_groups(const Context& context, const Grouping& groups, std::size_t rows,
                           std::span<const Fold> folds, const LaterRows* later) const override {
    return cpu::fold_groups(context, groups, rows, folds, later);
  }
  Selection repeat_first_rows(const Context& context, const Grouping& groups, std::size_t rows,
                              std::size_t split, bool excess) const override {
    return cpu::repeat_first_rows(context, groups, rows, split, excess);
  }

  Selection top_rows(const Context& context, const Table& keys, const std::vector<bool>& descending,
                     std::size_t count) const override {
    return cpu::top_rows(context, keys, descending, count);
  }
  Column dictionary_ranks(const Context& context, const Column& column,
                          const Column& order) const override {
    return cpu::dictionary_ranks(context, column, order);
  }
  void mark_comparison(const Context& context, const Column& values, Comparison op,
                       const Array& bound, const Mask& out) const override {
    cpu::mark_comparison(context, values, op, bound, out);
  }
  void invert(const Context& context, const Mask& mask) const override {
    invert_mask(context, mask);
  }
};

}  // namespace

const Operators& operators() {
  static const auto* const instance = new CpuOperators;  // Calls may run during exit.
  return *instance;
}

}  // namespace rabbet::cpu
