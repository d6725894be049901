#include "exec/spill/reduce.hpp"

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>

#include "core/text.hpp"
#include "exec/batches.hpp"
#include "exec/groups.hpp"
#include "exec/spill/copies.hpp"
#include "exec/spill/scatter.hpp"

namespace rabbet {
namespace {

/// More levels than any input needs: by then it is single rows that do not fit.
constexpr std::size_t most_levels = 24;

struct Level {
  std::size_t depth = 0;
  /// The last split left nearly all its rows in this part, as it does those of one key.
  bool stalled = false;
};

/// About what a step takes besides its input: a hash table, and a result as large again.
std::uint64_t working_bytes(Extent rows) { return rows.bytes + rows.rows * 40; }

/// Holds rows until memory is short. A stream pauses sooner, to see whether its rows shrink.
void hold_some(const Room& room, Feed& feed) {
  const std::uint64_t enough =
      4 * std::max(working_bytes(feed.held_size()), 4 * room.wave_size() * room.batch_bytes());
  do {
    room.context().check_stop();
    feed.hold();
  } while (!feed.holds_all() && feed.held_size().rows < max_rows / 2 &&
           (feed.size() || working_bytes(feed.held_size()) < enough) &&
           room.make_spare(working_bytes(feed.held_size())));
}

/// Combines each held batch on its own, which takes little memory. False unless few rows are left.
bool shrink_by_batches(Feed& feed, const Reduction& reduction) {
  const std::uint64_t before = feed.held_size().rows;
  std::vector<Batch> combined;
  try {
    for (const Batch& batch : feed.held().batches)
      std::ranges::move(reduction.combine({feed.schema(), {batch}}).batches,
                        std::back_inserter(combined));
  } catch (const LimitReached&) {
    return false;
  }
  feed.hold_instead(std::move(combined));
  return 2 * feed.held_size().rows < before;
}

/// Nothing if the feed has to be split. It then holds, or has yet to read, all its rows.
std::optional<Table> reduce_whole(const Room& room, Feed& feed, const Reduction& reduction,
                                  Level level) {
  const bool may_split =
      reduction.may_split && level.depth < most_levels && !reduction.keys.empty();
  for (;;) {
    hold_some(room, feed);
    Table reduced;
    try {
      reduced = feed.holds_all() ? reduction.finish(feed.held(), level.depth == 0)
                                 : reduction.combine(feed.held());
    } catch (const LimitReached&) {
      if ((level.stalled || !may_split) && shrink_by_batches(feed, reduction)) continue;
      if (!may_split || feed.held_size().rows <= 1) throw;
      return std::nullopt;
    }
    if (feed.holds_all()) return reduced;
    feed.hold_instead(std::move(reduced.batches));
    const Extent held = feed.held_size();
    const bool roomy = held.rows < max_rows / 4 && room.make_spare(3 * working_bytes(held));
    if (!roomy && may_split && held.rows > 1) return std::nullopt;
  }
}

Generator<Reduced> reduce_level(const Room& room, Feed feed, const Reduction& reduction,
                                Level level, ReductionRecord& record) {
  if (std::optional<Table> table = reduce_whole(room, feed, reduction, level)) {
    if (level.depth == 0) record.rows = feed.seen().rows;
    ++record.parts;
    feed.hold_instead({});
    Reduced part{std::move(*table), level.depth == 0};
    co_yield std::move(part);
    co_return;
  }
  record.levels = std::max(record.levels, level.depth + 1);
  const std::size_t parts = feed.size()
                                ? room.parts_for(feed.size()->bytes + working_bytes(*feed.size()))
                                : room.fan_out();
  Scatter scatter(room, feed.schema(), parts,
                  split_by_key(room, reduction.keys, parts, level.depth));
  scatter.drain(feed);
  if (level.depth == 0) record.rows = feed.seen().rows;
  std::uint64_t all_rows = 0;
  for (std::size_t part = 0; part < parts; ++part) all_rows += scatter[part].size().rows;
  for (std::size_t part = 0; part < parts; ++part) {
    const std::uint64_t rows = scatter[part].size().rows;
    if (rows == 0) continue;
    const Level below{level.depth + 1, rows >= all_rows / 10 * 9};
    Generator<Reduced> inner =
        reduce_level(room, Feed(room, scatter.take(part)), reduction, below, record);
    while (auto reduced = inner.next()) co_yield std::move(*reduced);
  }
}

}  // namespace

Generator<Reduced> reduce(const Room& room, Feed feed, Reduction reduction,
                          ReductionRecord& record) {
  const Level top;
  Generator<Reduced> parts = reduce_level(room, std::move(feed), reduction, top, record);
  while (auto part = parts.next()) co_yield std::move(*part);
}

Reduction first_rows(const Room& room, std::vector<std::size_t> keys, const Hints& hints,
                     ReductionRecord& record) {
  const auto step = [&room, &record, keys, hints](const Table& table, bool /*whole*/ = false) {
    const auto [rows, plan] = find_distinct(room.engine(), table.select(keys), hints);
    record.strategy = plan.strategy;
    return take_rows(room.engine(), table, rows);
  };
  // A part's keys span as much as the whole's, so splitting does not shrink a direct table.
  return {std::move(keys), step, step, hints.strategy != Strategy::direct};
}

std::string describe_levels(std::size_t tables, std::size_t levels) {
  return format_count(tables) + " tables, " + format_count(levels) +
         (levels == 1 ? " level" : " levels") + " of partitions";
}

Feed reduced_feed(const Room& room, Feed feed, Reduction reduction) {
  const SpoolPtr spool = room.store().make_spool(feed.schema());
  ReductionRecord record;
  Generator<Reduced> parts = reduce(room, std::move(feed), std::move(reduction), record);
  while (const auto part = parts.next()) append(room, *spool, part->table);
  return {room, spool};
}

}  // namespace rabbet
