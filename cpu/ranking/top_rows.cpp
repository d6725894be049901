// A sample gives a pivot that few more rows than wanted come before. One scan keeps those, to be
// sorted; if they are too few, the rows that tie with the pivot go through the same on their next
// column. Unlike a heap's, the time does not depend on the order of the input.

#include "cpu/ranking/top_rows.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "cpu/parallel.hpp"
#include "cpu/ranking/bound.hpp"
#include "cpu/ranking/radix_sort.hpp"
#include "cpu/simd/dispatch.hpp"
#include "kernels/comparison.hpp"
#include "kernels/hash.hpp"

namespace rabbet::cpu {
namespace {

/// The rows that come before a pivot in one column, and those that tie with it. Both ascend.
struct Split {
  Buffer<SortEntry> before;
  Buffer<RowId> tied;
};

template <class T>
Buffer<T> concatenate(const Context& context, std::vector<Split>& parts, Buffer<T> Split::*member) {
  if (parts.size() == 1) return parts[0].*member;
  std::vector<std::size_t> starts = {0};
  for (const Split& part : parts) starts.push_back(starts.back() + (part.*member).size());
  const auto whole = context.allocate<T>(starts.back());
  parallel_for(context, parts.size(), [&](std::size_t p) {
    std::ranges::copy(std::exchange(parts[p].*member, {}), whole.data() + starts[p]);
  });
  return whole;
}

/// The first `size` items, in memory that is not much larger.
template <class T>
Buffer<T> trimmed(const Context& context, const Buffer<T>& items, std::size_t size) {
  if (size > items.size() / 2) return items.slice(0, size);
  if (size == 0) return {};
  const auto copy = context.allocate<T>(size);
  std::copy_n(items.data(), size, copy.data());
  return copy;
}

/// Moves the values at some ascending positions to the front of their block.
void compact(Domain domain, std::span<const RowId> positions, Values& values) {
  const auto move = [&](const auto* from, auto* to) {
    for (std::size_t i = 0; i < positions.size(); ++i) to[i] = from[positions[i]];
    return to;
  };
  if (domain.kind == Domain::Kind::text) move(values.texts, values.texts);
  for (int w = 0; w < domain.words; ++w)
    values.words[w] = move(values.words[w], values.word_storage[w]);
  if (values.status != nullptr) values.status = move(values.status, values.status_storage);
  values.size = positions.size();
}

class Selector {
 public:
  Selector(const Context& context, const Table& keys, const std::vector<bool>& descending)
      : context_(context),
        simd_(simd_table(context)),
        digits_(keys.rows(), columns_of(keys), descending),
        rows_(Selection::run(0, keys.rows())) {}

  void fill(Buffer<RowId> out) {
    for (; !out.empty() && !digits_.ended({column_}); ++column_) {
      const ColumnScanner scanner(simd_, digits_.keys().columns[column_]);
      // After the last column, ties stay in their order.
      const std::size_t most_tied = digits_.ended({column_ + 1}) ? out.size() : rows_.size;
      Split found = split({scanner, choose_pivot(scanner.reader(), out.size()), most_tied});
      if (found.before.size() + found.tied.size() < out.size()) found = split({scanner});
      const std::size_t settled = std::min(out.size(), found.before.size());
      radix_sort(context_, digits_, {column_}, found.before, settled);
      parallel_ranges(context_, settled, morsel_rows, [&](std::size_t first, std::size_t count) {
        for (std::size_t i = first; i < first + count; ++i) out[i] = found.before[i].row;
      });
      out = out.slice(settled, out.size() - settled);
      if (found.tied.size() < rows_.size) rows_ = Selection::sorted(found.tied);
    }
    for (std::size_t i = 0; i < out.size(); ++i) out[i] = rows_[i];
  }

 private:
  struct Scan {
    const ColumnScanner& scanner;
    std::optional<Bound> pivot = {};  ///< Without one, every row comes before.
    std::size_t most_tied = 0;        ///< That a morsel need keep.

    bool has_value() const { return pivot && !pivot->is_null(); }
  };

  std::optional<Bound> choose_pivot(const ColumnReader& reader, std::size_t wanted) const {
    const auto rows = static_cast<double>(rows_.size);
    const auto size = static_cast<std::size_t>(std::sqrt(rows));
    // So far beyond the expected rank that the pivot is almost never too low.
    const double expected = static_cast<double>(wanted * size) / rows;
    const auto rank = static_cast<std::size_t>(expected + 4 * std::sqrt(expected) + 4);
    if (rank >= size) return std::nullopt;
    const auto sample = context_.allocate<SortEntry>(size);
    for_each_block(0, size, [&](std::size_t first, std::size_t count) {
      RowId picked[block_rows];
      std::uint64_t digits[block_rows];
      for (std::size_t i = 0; i < count; ++i)
        picked[i] = rows_[scale_hash<std::uint64_t>(mix(first + i + 1), rows_.size)];
      digits_.read({column_}, {picked, count}, digits);
      for (std::size_t i = 0; i < count; ++i) sample[first + i] = {digits[i], picked[i]};
    });
    radix_sort(context_, digits_, {column_}, sample, rank + 1);
    return Bound(simd_, reader, sample[rank].row);
  }

  Split split(const Scan& scan) const {
    std::vector<Split> parts(ceil_div(rows_.size, morsel_rows));
    parallel_ranges(context_, rows_.size, morsel_rows, [&](std::size_t first, std::size_t count) {
      parts[first / morsel_rows] = split(scan, candidates(scan, rows_.slice(first, count)));
    });
    return {concatenate(context_, parts, &Split::before),
            concatenate(context_, parts, &Split::tied)};
  }

  Comparison precedes(bool with_ties) const {
    const Comparison op = with_ties ? Comparison::le : Comparison::lt;
    return digits_.descends(column_) ? mirrored(op) : op;
  }

  /// A dictionary's codes rule most rows out, without a look at their values.
  Selection candidates(const Scan& scan, const Selection& rows) const {
    if (!scan.scanner.coded() || !scan.has_value() || !rows.is_run()) return rows;
    const Mask marks = context_.allocate<std::uint8_t>(rows.size);
    std::ranges::fill(marks, 0);
    scan.scanner.mark(context_, *scan.pivot, precedes(true), rows.first, marks);
    const auto kept = context_.allocate<RowId>(rows.size + position_slack);
    return Selection::sorted(
        kept.slice(0, simd_.select_mask(marks.data(), rows.size, true, rows.first, kept.data())));
  }

  /// Marks the values that come before the pivot, and `with_ties` those that tie with it.
  void mark(const Scan& scan, const Values& values, bool with_ties, std::uint8_t* marks) const {
    std::fill_n(marks, values.size, scan.has_value() ? 0 : 1);
    if (scan.has_value()) {
      scan.pivot->mark(values, precedes(with_ties), marks);
    } else if (scan.pivot && !with_ties) {
      for (std::size_t i = 0; i < values.size; ++i) marks[i] -= values.status_at(i);
    }
  }

  Split split(const Scan& scan, const Selection& rows) const {
    const Split room{context_.allocate<SortEntry>(rows.size), context_.allocate<RowId>(rows.size)};
    std::size_t before = 0, tied = 0;
    Values values;
    for_each_block(0, rows.size, [&](std::size_t first, std::size_t count) {
      scan.scanner.reader().read(rows.slice(first, count), values);
      std::uint8_t marks[block_rows];
      mark(scan, values, tied < scan.most_tied, marks);
      RowId kept[block_rows + position_slack];
      const std::size_t size = simd_.select_mask(marks, count, true, 0, kept);
      if (size == 0) return;
      if (size < count) compact(scan.scanner.reader().domain(), {kept, size}, values);
      mark(scan, values, false, marks);
      std::uint64_t digits[block_rows];
      digits_.convert({column_}, values, digits);
      for (std::size_t i = 0; i < size; ++i) {
        const SortEntry entry{digits[i], rows[first + kept[i]]};
        room.before[before] = entry;
        room.tied[tied] = entry.row;
        before += marks[i];
        tied += marks[i] ^ 1U;
      }
    });
    return {trimmed(context_, room.before, before), trimmed(context_, room.tied, tied)};
  }

  const Context& context_;
  const SimdTable& simd_;
  const SortDigits digits_;
  Selection rows_;  ///< Those still in the running; they tie on every earlier column.
  std::size_t column_ = 0;
};

}  // namespace

Selection top_rows(const Context& context, const Table& keys, const std::vector<bool>& descending,
                   std::size_t count) {
  const auto rows = context.allocate<RowId>(count);
  Selector(context, keys, descending).fill(rows);
  return Selection::list(rows);
}

}  // namespace rabbet::cpu
