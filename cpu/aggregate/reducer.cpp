#include "cpu/aggregate/reducer.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <numeric>
#include <utility>
#include <vector>

#include "cpu/keys/columns.hpp"
#include "cpu/masks.hpp"
#include "cpu/parallel.hpp"
#include "cpu/simd/dispatch.hpp"

namespace rabbet::cpu {
namespace {

constexpr auto consecutive_ids = [] {
  std::array<RowId, block_rows> ids{};
  std::iota(ids.begin(), ids.end(), 0);
  return ids;
}();

/// Below this a thread costs more than it saves.
constexpr std::size_t least_stretch_rows = morsel_rows / 2;

class Reducer {
 public:
  /// Takes the groups of a block of rows, and of any rows after it that have them already.
  using Sink = FunctionRef<void(std::size_t first, std::size_t count, std::span<const RowId> ids)>;

  Reducer(const Context& context, const RecordLayout& layout, Selection rows, std::size_t groups)
      : context_(context),
        layout_(layout),
        rows_(std::move(rows)),
        groups_(groups),
        stride_(layout.stride()) {}

  std::size_t workers() const {
    return std::clamp<std::size_t>(rows_.size / least_stretch_rows, 1, thread_count(context_));
  }

  /// How many threads can each have records of their own, in time and memory that the rows repay.
  std::size_t affordable_copies() const {
    const std::size_t spare = context_.working->available() / 4 / (groups_ * stride_ + 1);
    return std::min(workers(), 1 + std::min(spare, rows_.size / 2 / groups_));
  }

  /// A morsel owns the groups that start in it. Its rows before those are merged in afterwards.
  Records in_runs(const Selection& starts) const {
    const Records records = allocate(groups_);
    if (rows_.size == 0) layout_.clear(records[0], groups_);
    const Records leading = allocate(ceil_div(rows_.size, morsel_rows));
    parallel_ranges(context_, rows_.size, morsel_rows, [&](std::size_t start, std::size_t rows) {
      const std::size_t next = groups_before(starts, start), end = start + rows;
      const std::size_t own = next < groups_ ? std::min<std::size_t>(starts[next], end) : end;
      const Records open = allocate(1);  // Apart, as neighbours in `leading` share a cache line.
      layout_.clear(open[0], 1);
      for_each_block(start, own - start, [&](std::size_t first, std::size_t count) {
        add_runs({}, first, count, open[0]);
      });
      std::ranges::copy(open.bytes, leading[start / morsel_rows]);
      own_runs(starts, next, own, end, records);
    });
    for (std::size_t start = morsel_rows; start < rows_.size; start += morsel_rows)
      merge(leading[start / morsel_rows], 1, records[groups_before(starts, start) - 1]);
    return records;
  }

  /// For few groups: each worker takes a stretch of the rows, into records of its own.
  /// `feed(first, count, sink)` gives a stretch's groups.
  Records privately(FunctionRef<void(std::size_t, std::size_t, Sink)> feed) const {
    const std::size_t step = round_up(ceil_div(rows_.size, affordable_copies()), block_rows);
    std::vector<Records> own(ceil_div(rows_.size, step));
    parallel_ranges(context_, rows_.size, step, [&](std::size_t start, std::size_t rows) {
      const bool in_lanes = groups_ * stride_ <= 4096 && rows >= 64 * groups_;
      const std::size_t lanes = in_lanes ? Targets::lanes : 1;
      const Records records = own[start / step] = allocate(groups_ * lanes);
      layout_.clear(records[0], groups_ * lanes);
      Targets targets = targets_in(records, nullptr);
      for (std::size_t lane = 1; lane < lanes; ++lane)
        targets.first[lane] = records[lane * groups_];
      feed(start, rows, [&](std::size_t first, std::size_t count, std::span<const RowId> ids) {
        context_.check_stop();
        targets.ids = ids.data();
        targets.followed = ids.size() >= count + lookahead;
        scatter(first, count, targets);
      });
      for (std::size_t lane = 1; lane < lanes; ++lane)
        merge(targets.first[lane], groups_, records[0]);
    });
    parallel_ranges(context_, groups_, morsel_rows / 8, [&](std::size_t first, std::size_t count) {
      for (std::size_t w = 1; w < own.size(); ++w) merge(own[w][first], count, own[0][first]);
    });
    return own[0];
  }

  std::size_t round_rows() const { return std::min(rows_.size, 4 * workers() * morsel_rows); }

  /// Whether `by_owner` would use more threads than copies allow, and has room for its spares.
  bool suits_owners() const {
    const std::size_t records = groups_ + round_rows();
    return affordable_copies() < workers() && records <= max_rows &&
           records * stride_ + round_rows() * 3 * sizeof(RowId) <=
               context_.working->available() / 4 * 3;
  }

  /// For many groups. In each round, a morsel adds to the groups that start in it, and makes spare
  /// records of its other rows, sorted by part. Then one thread merges those of each part.
  Records by_owner(const Grouping& groups) const {
    const Records records = allocate(groups_ + round_rows());
    const auto owners = context_.allocate<RowId>(round_rows());
    const std::size_t parts = std::bit_ceil(4 * workers());
    for (std::size_t done = 0; done < rows_.size; done += round_rows()) {
      const std::size_t rows = std::min(round_rows(), rows_.size - done);
      std::vector<std::vector<RowId>> starts(ceil_div(rows, morsel_rows));
      parallel_ranges(context_, rows, morsel_rows, [&](std::size_t first, std::size_t count) {
        starts[first / morsel_rows] =
            sort_by_part(groups, {done + first, count, first, parts}, records, owners.data());
      });
      parallel_for(context_, parts, [&](std::size_t part) {
        for (const std::vector<RowId>& morsel : starts) {
          const RowId first = morsel[part];
          layout_.merge(records[groups_ + first], morsel[part + 1] - first,
                        targets_in(records, owners.data() + first));
        }
      });
    }
    return records;
  }

 private:
  struct Morsel {
    std::size_t first, rows;
    std::size_t first_spare, parts;
  };

  Records allocate(std::size_t count) const {
    return {context_.allocate<std::byte>(count * stride_), stride_};
  }

  /// A record of several states is worth fetching sooner, since all their loops then find it.
  Targets targets_in(const Records& records, const RowId* ids) const {
    return Targets::of(records[0], stride_, ids,
                       groups_ * stride_ > (stride_ > 16 ? near_bytes / 4 : near_bytes));
  }

  void scatter(std::size_t first, std::size_t count, const Targets& targets) const {
    layout_.scatter(rows_.slice(first, count), static_cast<RowId>(first), targets);
  }

  void merge(const std::byte* from, std::size_t records, std::byte* into) const {
    for_each_block(0, records, [&](std::size_t first, std::size_t count) {
      layout_.merge(from + first * stride_, count,
                    Targets::of(into + first * stride_, stride_, consecutive_ids.data()));
    });
  }

  static std::size_t groups_before(const Selection& starts, std::size_t row) {
    if (starts.is_run()) return std::min(row - starts.first, starts.size);
    return static_cast<std::size_t>(std::ranges::lower_bound(starts.rows, row) -
                                    starts.rows.begin());
  }

  /// Takes the rows from `start`, where group `next` starts, to `end`.
  void own_runs(const Selection& starts, std::size_t next, std::size_t start, std::size_t end,
                const Records& records) const {
    for_each_block(start, end - start, [&](std::size_t first, std::size_t count) {
      const std::size_t begin = next;
      if (next < groups_)
        next += groups_before(starts.slice(next, std::min(count, groups_ - next)), first + count);
      layout_.clear(records[begin], next - begin);
      const std::size_t open = next > begin && starts[begin] == first ? begin : begin - 1;
      add_runs(starts.slice(open + 1, next - open - 1), first, count, records[open]);
    });
  }

  /// Adds a block to consecutive records, moving to the next at each of `starts`.
  void add_runs(const Selection& starts, std::size_t first, std::size_t count,
                std::byte* records) const {
    if (starts.size + 1 == count)
      return scatter(first, count, Targets::of(records, stride_, consecutive_ids.data()));
    RowId list[block_rows];
    if (starts.size * 64 < count) {
      for (std::size_t g = 0; g < starts.size; ++g) list[g] = static_cast<RowId>(starts[g] - first);
      list[starts.size] = static_cast<RowId>(count);
      return layout_.add_runs(rows_.slice(first, count), static_cast<RowId>(first),
                              {list, starts.size + 1}, records);
    }
    // The end of each short run would be a mispredicted branch.
    std::fill_n(list, count, 0);
    for (std::size_t g = 0; g < starts.size; ++g) list[starts[g] - first] = 1;
    std::partial_sum(list, list + count, list);
    scatter(first, count, Targets::of(records, stride_, list));
  }

  /// Returns where each part's spare records start, and where the last one's end. Neighbouring rows
  /// tend to start neighbouring groups, so parts take turns at short stretches of the groups.
  std::vector<RowId> sort_by_part(const Grouping& groups, Morsel morsel, const Records& records,
                                  RowId* owners) const {
    const auto [start, rows, first_spare, parts] = morsel;
    const std::size_t own = groups_before(groups.first_rows, start);
    layout_.clear(records[own], groups_before(groups.first_rows, start + rows) - own);
    const auto others = context_.allocate<RowId>(rows);
    const auto slots = context_.allocate<RowId>(rows);
    std::copy_n(&groups.ids[start], rows, slots.data());
    std::size_t spares = 0;
    for (RowId i = 0; i < rows; ++i) {
      others[spares] = i;
      spares += slots[i] < own ? 1 : 0;
    }
    std::vector<RowId> starts(parts + 1);
    RowId* cursors = starts.data() + 1;
    const auto part_of = [mask = parts - 1](RowId id) { return id / 256 & mask; };
    for (std::size_t i = 0; i < spares; ++i) ++cursors[part_of(slots[others[i]])];
    starts[0] = static_cast<RowId>(first_spare);
    std::exclusive_scan(cursors, cursors + parts, cursors, starts[0]);
    for (std::size_t i = 0; i < spares; ++i) {
      RowId& slot = slots[others[i]];
      const RowId spare = cursors[part_of(slot)]++;
      owners[spare] = std::exchange(slot, static_cast<RowId>(groups_ + spare));
    }
    layout_.clear(records[groups_ + first_spare], spares);
    for_each_block(0, rows, [&](std::size_t first, std::size_t count) {
      scatter(morsel.first + first, count, Targets::of(records[0], stride_, &slots[first]));
    });
    return starts;
  }

  const Context& context_;
  const RecordLayout& layout_;
  Selection rows_;
  std::size_t groups_, stride_;
};

/// Finds the groups of consecutive rows, however they are batched.
class GroupCursor {
 public:
  GroupCursor(const Grouping& groups, const Table& keys, std::size_t first)
      : groups_(groups), batch_(keys.batches.data()), offset_(first) {}

  void next(const Context& context, std::size_t count, RowId* ids) {
    while (count > 0) {
      while (offset_ >= batch_->rows) offset_ -= batch_++->rows;
      const std::size_t rows = std::min(count, batch_->rows - offset_);
      groups_.find(context, batch_->slice(offset_, rows), ids);
      offset_ += rows;
      ids += rows;
      count -= rows;
    }
  }

 private:
  const Grouping& groups_;
  const Batch* batch_;
  std::size_t offset_;
};

/// Gives `spare` to the rows that have no group, and writes a bit for each. True if there is one.
bool set_aside(const SimdTable& simd, RowId* ids, std::size_t count, RowId spare,
               std::uint64_t* bits) {
  std::fill_n(bits, ceil_div(count, 64), 0);
  if (simd.count_found(ids, count) == count) return false;
  RowId places[block_rows + position_slack];
  for (const RowId i : std::span(places, simd.select_found(ids, count, false, 0, places))) {
    ids[i] = spare;
    bits[i / 64] |= std::uint64_t{1} << (i % 64);
  }
  return true;
}

}  // namespace

Records reduce(const Context& context, const RecordLayout& layout, const Grouping& groups,
               const Selection& rows) {
  if (layout.stride() == 0) return {};
  const std::size_t size = groups.first_rows.size;
  const Reducer reducer(context, layout, rows, size);
  if (groups.ids.empty()) return reducer.in_runs(groups.first_rows);
  if (reducer.suits_owners()) return reducer.by_owner(groups);
  return reducer.privately([&](std::size_t start, std::size_t stretch, Reducer::Sink sink) {
    for_each_block(start, stretch, [&](std::size_t first, std::size_t count) {
      sink(first, count, {&groups.ids[first], groups.ids.end()});
    });
  });
}

KnownRecords reduce_known(const Context& context, const RecordLayout& layout,
                          const Grouping& groups, const Table& keys) {
  constexpr std::size_t step = morsel_rows / 2;
  const SimdTable& simd = simd_table(context);
  const std::size_t rows = keys.rows();
  const auto spare = static_cast<RowId>(groups.first_rows.size);
  const auto unknown = context.allocate<std::uint64_t>(ceil_div(rows, 64));
  std::atomic<bool> any_unknown = false;
  const auto feed = [&](std::size_t start, std::size_t stretch, Reducer::Sink sink) {
    GroupCursor cursor(groups, keys, start);
    const auto ids = context.allocate<RowId>(std::min(step, stretch));
    for_each_block(start, stretch, [&](std::size_t first, std::size_t count) {
      RowId* block = &ids[(first - start) % step];
      if (block == ids.data()) cursor.next(context, std::min(step, start + stretch - first), block);
      if (set_aside(simd, block, count, spare, &unknown[first / 64]) && !any_unknown)
        any_unknown = true;
      sink(first, count, {block, ids.end()});
    });
  };
  Records records = Reducer(context, layout, Selection::run(0, rows), spare + 1).privately(feed);
  return {std::move(records), any_unknown ? select_bits(context, unknown, rows) : Selection()};
}

}  // namespace rabbet::cpu
