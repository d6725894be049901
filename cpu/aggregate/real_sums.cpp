#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>

#include "cpu/aggregate/sums.hpp"
#include "kernels/aggregates.hpp"

namespace rabbet::cpu {
namespace {

/// Reads floats of any type. Plain doubles are read as integers, which needs no copy.
class RealReader {
 public:
  explicit RealReader(const Column& column)
      : plain_(column.type->id == TypeId::float64),
        column_(plain_ ? as_integers(column) : column),
        reader_(column_) {}

  /// Leaves the bits of doubles in the first words, and zero under each NULL.
  void read(std::size_t first, std::size_t count, Values& out) const {
    reader_.read(first, count, out);
    if (plain_ && out.status == nullptr) return;
    const Word* in = out.words[0];
    Word* bits = out.word_storage[1];
    for (std::size_t i = 0; i < count; ++i)
      bits[i] = plain_ ? in[i] : std::bit_cast<Word>(word_real(in[i]));
    if (const std::uint8_t* status = out.status) {
      for (std::size_t i = 0; i < count; ++i) bits[i] &= Word{status[i]} - 1;
    }
    out.words[0] = bits;
  }

 private:
  static Column as_integers(Column column) {
    column.type = type_of<Word>();
    for (Array& chunk : column.chunks) chunk.type = column.type;
    return column;
  }

  bool plain_;
  Column column_;
  ColumnReader reader_;
};

/// Whether a sum that is not finite could be so by overflow, and not by an infinite or NaN term.
bool may_have_overflowed(const Context& context, const Buffer<RealSum>& sums,
                         const Column& column) {
  if (std::ranges::all_of(sums, [](const RealSum& each) { return std::isfinite(each.sum); }))
    return false;
  const RealReader reader(column);
  std::atomic<bool> any_huge = false;
  parallel_ranges(context, column.rows(), morsel_rows, [&](std::size_t start, std::size_t rows) {
    Values values;
    for_each_block(start, rows, [&](std::size_t first, std::size_t count) {
      reader.read(first, count, values);
      bool huge = false;
      for (std::size_t i = 0; i < count; ++i) {
        const double size = std::fabs(load<double>(values.words[0], i));
        huge |= (size >= WideRealSum::least_huge) & (size < HUGE_VAL);
      }
      if (huge) any_huge = true;
    });
  });
  return any_huge;
}

Buffer<RealSum> sum_ordinary(const Context& context, const Grouping& groups, const Column& column) {
  const RealReader reader(column);
  const auto read = [&](std::size_t first, std::size_t count, RealSum* __restrict out) {
    Values values;
    reader.read(first, count, values);
    const Word* bits = values.words[0];
    if (const std::uint8_t* status = values.status) {
      for (std::size_t i = 0; i < count; ++i) out[i] = {load<double>(bits, i), 1.0 - status[i]};
    } else {
      for (std::size_t i = 0; i < count; ++i) out[i] = {load<double>(bits, i), 1};
    }
  };
  return Reducer<RealSum>::run(context, groups, column.rows(), read);
}

Buffer<WideRealSum> sum_any(const Context& context, const Grouping& groups, const Column& column) {
  const RealReader reader(column);
  const auto read = [&](std::size_t first, std::size_t count, WideRealSum* out) {
    Values values;
    reader.read(first, count, values);
    write_states(values, out,
                 [&](std::size_t i) { return WideRealSum::of(load<double>(values.words[0], i)); });
  };
  return Reducer<WideRealSum>::run(context, groups, column.rows(), read);
}

}  // namespace

Array sum_reals(const Context& context, const Grouping& groups, const Column& column,
                const SumSpec& spec) {
  if (!spec.from_states) {
    const auto sums = sum_ordinary(context, groups, column);
    if (!may_have_overflowed(context, sums, column))
      return write_sums(context, spec, sums.size(), [&](std::size_t g) { return sums[g].wide(); });
  }
  const auto sums = spec.from_states ? merge_states<WideRealSum>(context, groups, column)
                                     : sum_any(context, groups, column);
  return write_sums(context, spec, sums.size(), [&](std::size_t g) { return sums[g]; });
}

}  // namespace rabbet::cpu
