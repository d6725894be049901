#include "cpu/ranking/radix_sort.hpp"

#include <algorithm>
#include <bit>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "cpu/parallel.hpp"

namespace rabbet::cpu {
namespace {

/// Entries that tie on every level before `level`, and hold their digits of that one.
struct Range {
  std::size_t first, size;
  SortDigits::Level level;
};

/// Most significant bits first. Work waits in a list rather than on the stack, since long texts can
/// tie for any number of levels.
class Sorter {
 public:
  Sorter(const Context& context, const SortDigits& digits, const Buffer<SortEntry>& entries,
         std::size_t limit, Mask repeats)
      : context_(context),
        digits_(digits),
        entries_(entries),
        spare_(context.allocate<SortEntry>(entries.size())),
        limit_(limit),
        repeats_(std::move(repeats)) {}

  /// All threads share each large range; then each small one is finished by one thread, in cache.
  void run(SortDigits::Level level) const {
    std::vector<Range> waiting = {{0, entries_.size(), level}}, small;
    while (!waiting.empty()) {
      const Range range = pop(waiting);
      if (range.size > morsel_rows) {
        advance(range, waiting);
      } else {
        small.push_back(range);
      }
    }
    parallel_for(context_, small.size(), [&](std::size_t i) {
      for (std::vector<Range> own = {small[i]}; !own.empty();) advance(pop(own), own);
    });
  }

 private:
  static constexpr std::size_t insertion_size = 24;
  static constexpr int most_bits = 11;

  static Range pop(std::vector<Range>& ranges) {
    const Range last = ranges.back();
    ranges.pop_back();
    return last;
  }

  /// Calls `use(entries, index)` for each of the pieces into which threads divide a range.
  template <class F>
  void for_each_piece(Range range, F use) const {
    const std::span all(entries_.data() + range.first, range.size);
    const std::size_t step = piece_size(range);
    if (range.size <= step) return use(all, 0);
    parallel_ranges(context_, range.size, step, [&](std::size_t first, std::size_t count) {
      use(all.subspan(first, count), first / step);
    });
  }

  std::size_t piece_size(Range range) const {
    return range.size <= morsel_rows
               ? morsel_rows
               : std::max(morsel_rows, ceil_div(range.size, 4 * thread_count(context_)));
  }

  void advance(Range range, std::vector<Range>& waiting) const {
    if (range.size <= insertion_size) return insertion_sort(range, waiting);
    std::uint64_t least = SortDigits::last_digit, greatest = 0;
    std::mutex mutex;
    for_each_piece(range, [&](std::span<SortEntry> piece, std::size_t) {
      std::uint64_t low = SortDigits::last_digit, high = 0;
      for (const SortEntry& entry : piece) {
        low = std::min(low, std::uint64_t{entry.digit});
        high = std::max(high, std::uint64_t{entry.digit});
      }
      const std::lock_guard lock(mutex);
      least = std::min(least, low);
      greatest = std::max(greatest, high);
    });
    if (least == greatest) return break_tie(range, waiting);
    distribute(range, least, greatest - least, waiting);
  }

  /// A counting sort on the highest bits in which the digits differ.
  void distribute(Range range, std::uint64_t least, std::uint64_t span,
                  std::vector<Range>& waiting) const {
    const int bits = std::min(most_bits, static_cast<int>(std::bit_width(range.size)) - 1);
    const int shift = std::max(0, static_cast<int>(std::bit_width(span)) - bits);
    const std::size_t buckets = (span >> shift) + 1;
    const std::size_t pieces = ceil_div(range.size, piece_size(range));
    std::vector<RowId> cursors(pieces * buckets);
    for_each_piece(range, [&](std::span<SortEntry> piece, std::size_t index) {
      RowId* counts = &cursors[index * buckets];
      for (const SortEntry& entry : piece) ++counts[(entry.digit - least) >> shift];
    });
    RowId total = 0;
    for (std::size_t b = 0; b < buckets; ++b) {
      for (std::size_t p = 0; p < pieces; ++p)
        total += std::exchange(cursors[p * buckets + b], total);
    }
    SortEntry* out = spare_.data() + range.first;
    for_each_piece(range, [&](std::span<SortEntry> piece, std::size_t index) {
      RowId* next = &cursors[index * buckets];
      for (const SortEntry entry : piece) out[next[(entry.digit - least) >> shift]++] = entry;
    });
    for_each_piece(range, [&](std::span<SortEntry> piece, std::size_t) {
      std::copy_n(spare_.data() + (piece.data() - entries_.data()), piece.size(), piece.data());
    });
    const RowId* ends = &cursors[(pieces - 1) * buckets];
    for (std::size_t b = 0, start = 0; b < buckets && range.first + start < limit_;
         start = ends[b++]) {
      const Range bucket{range.first + start, ends[b] - start, range.level};
      if (bucket.size > insertion_size) {
        waiting.push_back(bucket);
      } else if (bucket.size > 1) {
        insertion_sort(bucket, waiting);
      }
    }
  }

  void insertion_sort(Range range, std::vector<Range>& waiting) const {
    SortEntry* entries = entries_.data() + range.first;
    for (std::size_t i = 1; i < range.size; ++i) {
      const SortEntry entry = entries[i];
      std::size_t at = i;
      for (; at > 0 && entries[at - 1].digit > entry.digit; --at) entries[at] = entries[at - 1];
      entries[at] = entry;
    }
    for (std::size_t start = 0, end = 1; start < range.size; start = end++) {
      while (end < range.size && entries[end].digit == entries[start].digit) ++end;
      if (end - start > 1) break_tie({range.first + start, end - start, range.level}, waiting);
    }
  }

  /// Moves entries that all have one digit on to the next level.
  void break_tie(Range range, std::vector<Range>& waiting) const {
    range.level = digits_.after(range.level, entries_[range.first].digit);
    const bool equal = digits_.ended(range.level);
    if (equal && !repeats_.empty()) std::fill_n(&repeats_[range.first + 1], range.size - 1, 1);
    if (equal || range.first >= limit_) return;
    context_.check_stop();
    for_each_piece(range, [&](std::span<SortEntry> piece, std::size_t) {
      for_each_block(0, piece.size(), [&](std::size_t first, std::size_t count) {
        RowId rows[block_rows];
        std::uint64_t digits[block_rows];
        for (std::size_t i = 0; i < count; ++i) rows[i] = piece[first + i].row;
        digits_.read(range.level, {rows, count}, digits);
        for (std::size_t i = 0; i < count; ++i) piece[first + i].digit = digits[i];
      });
    });
    waiting.push_back(range);
  }

  const Context& context_;
  const SortDigits& digits_;
  Buffer<SortEntry> entries_, spare_;
  std::size_t limit_;
  Mask repeats_;
};

}  // namespace

void radix_sort(const Context& context, const SortDigits& digits, SortDigits::Level level,
                const Buffer<SortEntry>& entries, std::size_t limit, const Mask& repeats) {
  Sorter(context, digits, entries, limit, repeats).run(level);
}

}  // namespace rabbet::cpu
