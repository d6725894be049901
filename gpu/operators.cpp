#include "gpu/operators.hpp"

#include <algorithm>
#include <utility>

#include "core/chunk_locator.hpp"
#include "gpu/aggregate/reductions.hpp"
#include "gpu/columns/cast.hpp"
#include "gpu/columns/encoding.hpp"
#include "gpu/columns/gather.hpp"
#include "gpu/columns/transfer.hpp"
#include "gpu/keys/compare.hpp"
#include "gpu/keys/sort.hpp"
#include "gpu/memory.hpp"
#include "gpu/partition.hpp"
#include "gpu/primitives.hpp"
#include "gpu/process.hpp"
#include "gpu/rows.hpp"
#include "gpu/tables/equal_values.hpp"
#include "gpu/tables/key_set.hpp"

namespace rabbet::gpu {
namespace {

class GpuOperators final : public Operators {
 public:
  Backend backend() const override { return Backend::cuda; }
  std::size_t workers(const Context& /*context*/) const override { return 1; }

  // Every batch costs some launches and waits, so it is as large as memory comfortably allows.
  std::size_t batch_rows(const Context& context, std::uint64_t /*rows*/) const override {
    constexpr std::size_t bytes_per_row = 128;
    return std::clamp<std::size_t>(context.working->available() / bytes_per_row, 1024,
                                   std::size_t{1} << 27);
  }

  void for_each(const Context& context, std::size_t tasks,
                FunctionRef<void(std::size_t)> task) const override {
    for (std::size_t i = 0; i < tasks; ++i) {
      context.check_stop();
      task(i);
    }
  }

  std::unique_ptr<KeySet> key_set(const Table& keys, bool nulls_equal) const override {
    return make_key_set(keys, nulls_equal);
  }
  std::unique_ptr<PairFilter> pair_filter(Column build, Comparison op) const override {
    return make_pair_filter(std::move(build), op);
  }
  std::unique_ptr<ColumnGather> gather(const Context& context, Column column) const override {
    return make_gather(context, std::move(column), false);
  }
  bool gathers_on_host(const Column& column) const override { return is_nested(*column.type); }
  Array cast(const Context& context, const Array& array, const TypePtr& target) const override {
    return gpu::cast(context, array, target);
  }
  PartitionedRows partition(const Context& context, const Batch& keys, std::size_t parts,
                            std::uint64_t seed) const override {
    return partition_rows(context, keys, parts, seed);
  }

  std::unique_ptr<ColumnGather> compact_gather(const Context& context,
                                               Column column) const override {
    return make_gather(context, std::move(column), true);
  }
  Array row_numbers(const Context& context, std::uint64_t first, std::size_t count) const override {
    return as_result(context.intermediate(),
                     [&](const Context& inner) { return long_row_numbers(inner, first, count); });
  }
  Selection rows_from(const Context& context, const Array& numbers,
                      std::uint64_t base) const override {
    return gpu::rows_from(context, numbers, base);
  }
  PartitionedRows partition_numbers(const Context& context, const Array& numbers,
                                    std::uint64_t base, int shift,
                                    std::size_t parts) const override {
    return gpu::partition_numbers(context, numbers, base, shift, parts);
  }

  std::string describe(const Column& column, RowId row) const override {
    const auto budget = std::make_shared<MemoryBudget>();
    const auto [chunk, at] = ChunkLocator(column.chunks).locate(row);
    return host_operators().describe(
        transferred({budget, budget}, column.chunks[chunk].slice(at, 1), Location::host), 0);
  }

  Buffer<std::byte> allocate(const BudgetPtr& budget, std::size_t bytes) const override {
    return allocate_device(budget, bytes);
  }
  void fill(const Context& /*context*/, const Mask& mask, bool value) const override {
    runtime::fill(mask.data(), value ? 1 : 0, mask.size());
  }
  std::size_t count(const Context& context, const Mask& mask) const override {
    return count_mask(context, mask);
  }
  Selection select(const Context& context, const Mask& mask, bool wanted) const override {
    return select_mask(context, mask, wanted);
  }
  void mark(const Context& /*context*/, const Selection& rows, const Mask& mask) const override {
    mark_rows(rows, mask);
  }
  Mask nulls(const Context& context, const Column& column) const override {
    if (!is_nested(*column.type)) return null_mask(context, column);
    const Mask mask = host_operators().nulls(
        context, transferred(context.intermediate(), column, Location::host));
    return mask.empty() ? mask : make_copy<std::uint8_t>(context.working, mask);
  }
  void unite(const Context& /*context*/, const Mask& into, const Mask& other) const override {
    unite_masks(into, other);
  }
  Array booleans(const Context& context, const Mask& values, const Mask& unknown) const override {
    return as_result(context,
                     [&](const Context& inner) { return to_booleans(inner, values, unknown); });
  }

  Selection missing_rows(const Context& context, std::size_t size) const override {
    return Selection::list(make_filled<RowId>(context.working, size, 0xFF), true);
  }
  void write_rows(const Context& /*context*/, const Selection& rows, RowId base,
                  const Buffer<RowId>& out) const override {
    gpu::write_rows(rows, base, out);
  }
  Selection unite_rows(const Context& context, std::span<const Selection> lists,
                       std::size_t /*limit*/) const override {
    return gpu::unite_rows(context, lists);
  }
  void sort_rows(const Context& context, const Buffer<RowId>& keys, const Buffer<RowId>& values,
                 std::size_t /*limit*/) const override {
    sort_by_key(context, keys,
                values.empty() ? gpu::make<RowId>(context.working, keys.size()) : values);
  }

  FoldedGroups fold_groups(const Context& context, const Grouping& groups, std::size_t rows,
                           std::span<const Fold> folds, const LaterRows* /*later*/) const override {
    FoldedGroups folded{groups.first_rows};
    for (const Fold& fold : folds) {
      FoldedGroups::Answer& answer = folded.answers.emplace_back();
      if (fold.kind == Fold::Kind::least || fold.kind == Fold::Kind::greatest) {
        answer.rows =
            gpu::extreme_rows(context, groups, *fold.column, fold.kind == Fold::Kind::greatest);
        continue;
      }
      answer.values = as_result(context, [&](const Context& inner) {
        return fold.kind == Fold::Kind::sum
                   ? gpu::sum_groups(inner, groups, *fold.column, fold.sum)
                   : gpu::count_groups(inner, groups, rows, fold.skipped, fold.column);
      });
    }
    return folded;
  }
  Selection repeat_first_rows(const Context& context, const Grouping& groups, std::size_t rows,
                              std::size_t split, bool excess) const override {
    return gpu::repeat_first_rows(context, groups, rows, split, excess);
  }

  Selection top_rows(const Context& context, const Table& keys, const std::vector<bool>& descending,
                     std::size_t count) const override {
    return Selection::list(gpu::top_rows(context, keys, descending, count));
  }
  Column dictionary_ranks(const Context& context, const Column& column,
                          const Column& order) const override {
    return gpu::dictionary_ranks(context, column, order);
  }
  void mark_comparison(const Context& context, const Column& values, Comparison op,
                       const Array& bound, const Mask& out) const override {
    gpu::mark_comparison(context, values, op, bound, out);
  }
  void invert(const Context& /*context*/, const Mask& mask) const override { invert_mask(mask); }

 private:
  /// Makes a column on the device, and gives it where the caller will want it.
  static Array as_result(const Context& context, FunctionRef<Array(const Context&)> compute) {
    if (context.home == Location::device) return compute(context);
    return transferred(context, compute(context.intermediate()), Location::host);
  }
};

}  // namespace

const Operators& operators() {
  static const auto* const instance = new GpuOperators;  // Calls may run during exit.
  return *instance;
}

}  // namespace rabbet::gpu
