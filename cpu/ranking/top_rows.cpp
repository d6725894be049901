// A sample gives a pivot that few more rows than wanted come before. One scan keeps those, to be
// sorted; if they are too few, the rows that tie with the pivot go through the same on their next
// digit. Unlike a heap's, the time does not depend on the order of the input.

#include "cpu/ranking/top_rows.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "cpu/parallel.hpp"
#include "cpu/ranking/radix_sort.hpp"
#include "kernels/hash.hpp"

namespace rabbet::cpu {
namespace {

using Level = SortDigits::Level;

/// The rows of one level that come before a pivot, and those that tie with it. Both ascend.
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

class Selector {
 public:
  Selector(const Context& context, const Table& keys, const std::vector<bool>& descending)
      : context_(context),
        digits_(keys.rows(), columns_of(keys), descending),
        rows_(Selection::run(0, keys.rows())) {}

  void fill(Buffer<RowId> out) {
    while (!out.empty() && !digits_.ended(level_)) {
      std::uint64_t pivot = choose_pivot(out.size());
      Split found = split(pivot);
      if (found.before.size() + found.tied.size() < out.size())
        found = split(pivot = SortDigits::last_digit);
      const std::size_t settled = std::min(out.size(), found.before.size());
      radix_sort(context_, digits_, level_, found.before, settled);
      parallel_ranges(context_, settled, morsel_rows, [&](std::size_t first, std::size_t count) {
        for (std::size_t i = first; i < first + count; ++i) out[i] = found.before[i].row;
      });
      out = out.slice(settled, out.size() - settled);
      if (found.tied.size() < rows_.size) rows_ = Selection::sorted(found.tied);
      level_ = digits_.after(level_, pivot);
    }
    for (std::size_t i = 0; i < out.size(); ++i) out[i] = rows_[i];
  }

 private:
  std::uint64_t choose_pivot(std::size_t wanted) const {
    const auto rows = static_cast<double>(rows_.size);
    const auto size = static_cast<std::size_t>(2 * std::sqrt(rows));
    // So far beyond the expected rank that the pivot is almost never too low.
    const double expected = static_cast<double>(wanted * size) / rows;
    const auto rank = static_cast<std::size_t>(expected + 4 * std::sqrt(expected) + 4);
    if (rank >= size) return SortDigits::last_digit;
    const auto sample = context_.allocate<std::uint64_t>(size);
    for_each_block(0, size, [&](std::size_t first, std::size_t count) {
      RowId picked[block_rows];
      for (std::size_t i = 0; i < count; ++i)
        picked[i] = rows_[scale_hash<std::uint64_t>(mix(first + i + 1), rows_.size)];
      digits_.read(level_, {picked, count}, &sample[first]);
    });
    std::nth_element(sample.begin(), &sample[rank], sample.end());
    return sample[rank];
  }

  Split split(std::uint64_t pivot) const {
    std::vector<Split> parts(ceil_div(rows_.size, morsel_rows));
    parallel_ranges(context_, rows_.size, morsel_rows, [&](std::size_t first, std::size_t count) {
      parts[first / morsel_rows] = split(rows_.slice(first, count), pivot);
    });
    return {concatenate(context_, parts, &Split::before),
            concatenate(context_, parts, &Split::tied)};
  }

  Split split(const Selection& rows, std::uint64_t pivot) const {
    const Split room{context_.allocate<SortEntry>(rows.size), context_.allocate<RowId>(rows.size)};
    std::size_t before = 0, tied = 0;
    for_each_block(0, rows.size, [&](std::size_t first, std::size_t count) {
      std::uint64_t digits[block_rows];
      if (rows.is_run()) {
        digits_.read(level_, rows.first + first, count, digits);
      } else {
        digits_.read(level_, {&rows.rows[first], count}, digits);
      }
      std::uint16_t kept[block_rows];
      std::size_t size = 0;
      for (std::size_t i = 0; i < count; ++i) {
        kept[size] = static_cast<std::uint16_t>(i);
        size += digits[i] <= pivot ? 1 : 0;
      }
      for (std::size_t i = 0; i < size; ++i) {
        const SortEntry entry{digits[kept[i]], rows[first + kept[i]]};
        room.before[before] = entry;
        room.tied[tied] = entry.row;
        before += entry.digit < pivot ? 1 : 0;
        tied += entry.digit == pivot ? 1 : 0;
      }
    });
    return {trimmed(context_, room.before, before), trimmed(context_, room.tied, tied)};
  }

  const Context& context_;
  const SortDigits digits_;
  Selection rows_;  ///< Those still in the running; they tie on every earlier level.
  Level level_;
};

}  // namespace

Selection top_rows(const Context& context, const Table& keys, const std::vector<bool>& descending,
                   std::size_t count) {
  const auto rows = context.allocate<RowId>(count);
  Selector(context, keys, descending).fill(rows);
  return Selection::list(rows);
}

}  // namespace rabbet::cpu
