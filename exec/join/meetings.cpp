#include "exec/join/meetings.hpp"

#include <algorithm>
#include <limits>
#include <optional>
#include <string>
#include <utility>

#include "core/text.hpp"
#include "exec/join/existence.hpp"
#include "exec/profiled_keys.hpp"
#include "exec/spill/copies.hpp"
#include "exec/spill/scatter.hpp"
#include "kernels/table_size.hpp"
#include "planner/choice.hpp"

namespace rabbet {
namespace {

using planner::allows_strategy;

/// About what a hash table takes while it is built. A wrong guess costs time only.
std::uint64_t table_bytes(std::uint64_t rows) { return hash_table_bytes(rows, 1) + 16 * rows; }

std::uint64_t building_bytes(Extent rows) { return rows.bytes + table_bytes(rows.rows); }

/// Whether rows of this side can be in the result without a partner.
bool counts_alone(JoinKind kind, Side side) {
  if (!is_existence(kind)) return keeps_unmatched(kind, side);
  return side == Side::left && kind != JoinKind::semi;
}

struct Level {
  std::size_t depth = 0;
  /// How many splits in a row have left both sides nearly whole.
  std::size_t stalls = 0;
  /// The side to build on, if this is the part that stays in memory while the others are written.
  std::optional<Side> resident = {};
};

Generator<Batch> chained(const Room& room, std::vector<SpoolPtr> spools) {
  for (SpoolPtr& spool : spools) {
    Generator<Batch> batches = batches_of(Feed(room, std::exchange(spool, nullptr)));
    while (auto batch = batches.next()) co_yield std::move(*batch);
  }
}

/// The rows of the parts that were taken from the scatter: those spooled so far, then the rest.
Generator<Batch> passing(const Room& room, Generator<Batch> spooled, Scatter& scatter, Feed& feed) {
  while (auto batch = spooled.next()) co_yield std::move(*batch);
  while (!feed.ended()) {
    Table passed{feed.schema(), scatter.add(feed.wave())};
    // Each piece pins the whole batch that it was cut from, and small ones wait to be united.
    if (passed.rows() > 0 && extent_of(passed).bytes < room.wave_size() * room.batch_bytes() / 4) {
      passed.batches = united(room, passed);
    }
    for (Batch& batch : passed.batches) co_yield std::move(batch);
  }
}

class Partitioner {
 public:
  Partitioner(const Room& room, JoinSpec spec, Hints hints, MeetingRecord& record)
      : room_(room), spec_(std::move(spec)), hints_(std::move(hints)), record_(record) {}

  /// The feeds must outlive the generator.
  Generator<Meeting> meet(Sides<Feed>& feeds, Level level) {
    const bool may_stay_whole =
        level.depth > 0 || planner::may_hash(hints_) || allows_strategy(hints_, Strategy::direct);
    const auto side = may_stay_whole ? hold_one_side(feeds, level) : std::nullopt;
    if (std::optional<Meeting> meeting = side ? try_meeting(feeds, *side, level) : std::nullopt) {
      co_yield std::move(*meeting);
      co_return;
    }
    check_may_split();
    const bool splits = level.stalls < 2 && !spec_.keys.left.empty();
    Generator<Meeting> inner = splits ? in_parts(feeds, level) : in_blocks(feeds);
    while (auto meeting = inner.next()) co_yield std::move(*meeting);
  }

 private:
  void check_may_split() const {
    if (planner::may_split(hints_)) return;
    throw ValueError("the join does not fit in " + format_bytes(room_.limit()) +
                     ", and the hints rule out both 'hash' and 'partitioned', which can spill");
  }

  // A table on the right gives left order for free, and lets a left row stop at its first partner.
  std::optional<Side> preferred_side(const Level& level) const {
    if (level.resident || hints_.build) return level.resident ? level.resident : hints_.build;
    const bool right =
        is_existence(spec_.kind) ? !spec_.conditions.empty() : spec_.ordered && level.depth == 0;
    return right ? std::optional(Side::right) : std::nullopt;
  }

  /// What a table on all of a side would still take, as far as is known.
  static std::uint64_t bytes_to_build(const Feed& feed) {
    const Extent held = feed.held_size();
    const Extent all = feed.size().value_or(held);
    const std::uint64_t unread =
        feed.free_to_hold() ? 0 : all.bytes - std::min(all.bytes, held.bytes);
    return unread + table_bytes(all.rows);
  }

  /// The side that looks smaller so far. Reading that one next finds the smaller of two streams.
  static Side lighter(const Sides<Feed>& feeds) {
    const auto weight = [&](Side side) {
      return building_bytes(feeds[side].size().value_or(feeds[side].seen()));
    };
    return weight(Side::left) < weight(Side::right) ? Side::left : Side::right;
  }

  /// Reads until all of one side is held. Nothing if memory runs short first.
  std::optional<Side> hold_one_side(Sides<Feed>& feeds, const Level& level) const {
    const auto fits = [&](Side side) {
      const Feed& feed = feeds[side];
      return feed.size().value_or(feed.seen()).rows <= max_rows &&
             bytes_to_build(feed) <= room_.most_spare();
    };
    const std::optional<Side> preferred = preferred_side(level);
    for (;;) {
      Side side = preferred.value_or(lighter(feeds));
      if (!fits(side) && feeds[side].size()) side = other(side);
      if (!fits(side)) return std::nullopt;
      room_.make_spare(bytes_to_build(feeds[side]));
      if (feeds[side].holds_all()) return side;
      room_.context().check_stop();
      feeds[side].hold();
    }
  }

  Meeting make_meeting(JoinSpec spec, Side build, Table rows, Feed& probe, const Hints& hints) {
    Meeting meeting{{std::move(spec)}, build, {}, {}, &probe};
    JoinJob& job = meeting.job;
    job.tables[build] = std::move(rows);
    job.tables[other(build)] = {probe.schema()};
    const bool has_output = !is_existence(job.spec.kind) || build == Side::left;
    const TableContent content =
        is_existence(job.spec.kind) ? existence_content(job.spec, build) : TableContent::rows;
    {
      ProfiledKeys keys(room_.engine(), job.keys(build), job.spec.nulls_equal);
      keys.sample();
      record_.strategy = plan_table(room_.engine(), keys, content == TableContent::keys, hints);
      const auto table = keys.build(record_.strategy, content);
      if (hints.bloom_filter == true) table->add_bloom_filter(room_.context());
      meeting.table = table;
    }
    if (has_output) meeting.build_rows = std::make_shared<Copier>(room_, job.tables[build]);
    job.search = WhereSearch::of(room_.engine(), job, build, meeting.table);
    if (job.search) job.search->reserve_memory();
    // Marks and lists of leftover rows come later.
    Charge marks(room_.context().working);
    marks.add(counts_alone(job.spec.kind, build) ? 7 * job.tables[build].rows() : 0);
    room_.check_reserve();
    ++record_.tables;
    record_.largest_table_bytes = std::max(record_.largest_table_bytes, meeting.table->bytes());
    return meeting;
  }

  /// The tables of partitions are the driver's own affair.
  Hints inner_hints() const { return {.bloom_filter = hints_.bloom_filter}; }

  std::optional<Meeting> try_meeting(Sides<Feed>& feeds, Side build, const Level& level) {
    Feed& probe = feeds[other(build)];
    // Reading ahead shows what the other side's batches take before the table takes the rest.
    if (probe.held_size().rows == 0) probe.hold();
    try {
      Meeting meeting = make_meeting(spec_, build, feeds[build].held(), probe,
                                     level.depth == 0 ? hints_ : inner_hints());
      meeting.whole = level.depth == 0;
      if (meeting.whole) record_.build = build;
      return meeting;
    } catch (const LimitReached&) {
      return std::nullopt;
    }
  }

  /// Rows with a NULL key match nothing, and no hash would spread them. They go to one more part.
  Scatter make_scatter(const Feed& feed, Side side, std::size_t parts, std::size_t depth) const {
    const auto& keys = spec_.keys[side];
    const auto split = [this, side, &keys,
                        by_key = split_by_key(room_, keys, parts, depth)](const Batch& batch) {
      const auto known_and_null =
          split_by_mask(room_, batch, spec_.nulls_equal ? Mask() : null_rows(room_, batch, keys));
      std::vector<Batch> pieces = by_key(known_and_null[0]);
      pieces.push_back(counts_alone(spec_.kind, side) ? known_and_null[1] : Batch());
      return pieces;
    };
    return {room_, feed.schema(), parts + 1, split};
  }

  std::size_t choose_parts(const Sides<Feed>& feeds) const {
    std::uint64_t bytes = std::numeric_limits<std::uint64_t>::max() / 2;
    for (const Side side : both_sides) {
      if (feeds[side].size()) bytes = std::min(bytes, building_bytes(*feeds[side].size()));
    }
    return room_.parts_for(bytes);
  }

  Generator<Meeting> in_parts(Sides<Feed>& feeds, Level level) {
    const std::size_t parts = choose_parts(feeds);
    record_.levels = std::max(record_.levels, level.depth + 1);
    Sides<Scatter> scatters = make_scatters(feeds, parts, level.depth);
    Side build = hints_.build.value_or(lighter(feeds));
    for (; !feeds[build].ended(); build = hints_.build.value_or(lighter(feeds))) {
      scatters[build].add(feeds[build].wave());
    }
    if (level.depth == 0) record_.build = build;
    scatters[build].drain(feeds[build]);
    Generator<Meeting> inner = meet_resident(feeds, scatters, build, level);
    while (auto meeting = inner.next()) co_yield std::move(*meeting);
    scatters[other(build)].drain(feeds[other(build)]);

    // The last pairs are each side's NULL keys with nothing.
    for (std::size_t part = 0; part < parts + 2; ++part) {
      std::optional<Sides<Feed>> pair = take_pair(scatters, part);
      if (!pair) continue;
      const auto kept = [&](Side side) {
        return (*pair)[side].size()->rows >= feeds[side].seen().rows / 10 * 9;
      };
      const bool stalled = kept(Side::left) && kept(Side::right);
      const Level below{level.depth + 1, stalled ? level.stalls + 1 : 0};
      inner = meet(*pair, below);
      while (auto meeting = inner.next()) co_yield std::move(*meeting);
    }
  }

  Sides<Scatter> make_scatters(Sides<Feed>& feeds, std::size_t parts, std::size_t depth) const {
    Sides<Scatter> scatters{make_scatter(feeds.left, Side::left, parts, depth),
                            make_scatter(feeds.right, Side::right, parts, depth)};
    for (const Side side : both_sides) {
      while (feeds[side].held_size().rows > 0) scatters[side].add(feeds[side].wave());
    }
    return scatters;
  }

  /// Nothing if the part has been joined, or can give no row.
  std::optional<Sides<Feed>> take_pair(Sides<Scatter>& scatters, std::size_t part) const {
    const std::size_t nulls = scatters.left.parts() - 1;
    if (part < nulls && !scatters.left.has(part)) return std::nullopt;
    const auto take = [&](Side side, std::size_t own_nulls) {
      if (part < nulls || part == own_nulls) return scatters[side].take(std::min(part, nulls));
      return room_.store().make_spool(scatters[side].schema());
    };
    const Sides<SpoolPtr> spools{take(Side::left, nulls), take(Side::right, nulls + 1)};
    const auto counts = [&](Side side) {
      return spools[side]->size().rows > 0 &&
             (spools[other(side)]->size().rows > 0 || counts_alone(spec_.kind, side));
    };
    if (!counts(Side::left) && !counts(Side::right)) return std::nullopt;
    return Sides<Feed>{{room_, spools.left}, {room_, spools.right}};
  }

  /// The build parts that can have a table together. None unless that saves much writing.
  std::vector<std::size_t> parts_to_keep(const Scatter& scatter, const Feed& build,
                                         const Feed& probe) const {
    std::vector<std::size_t> kept;
    Extent size;
    for (std::size_t part = 0; part + 1 < scatter.parts(); ++part) {
      Extent with = size;
      with += scatter[part].size();
      if (!scatter[part].resident() || building_bytes(with) > room_.most_spare() / 4 * 3) continue;
      kept.push_back(part);
      size = with;
    }
    const bool probe_fits = probe.size() && probe.size()->bytes < room_.spare();
    if (probe.ended() || probe_fits || size.rows <= build.seen().rows / 8) kept.clear();
    return kept;
  }

  /// Joins the parts that stay in memory while the rest of the probe side goes to the others.
  Generator<Meeting> meet_resident(Sides<Feed>& feeds, Sides<Scatter>& scatters, Side build,
                                   Level level) {
    const Side probe = other(build);
    if (level.resident || hints_.strategy == Strategy::partitioned) co_return;
    Sides<std::vector<SpoolPtr>> kept;
    Extent size;
    for (const std::size_t part : parts_to_keep(scatters[build], feeds[build], feeds[probe])) {
      size += scatters[build][part].size();
      for (const Side side : both_sides) kept[side].push_back(scatters[side].take(part));
    }
    if (size.rows == 0) co_return;
    for (const Side side : both_sides) scatters[side].evict();
    Generator<Batch> rest =
        passing(room_, chained(room_, std::move(kept[probe])), scatters[probe], feeds[probe]);
    Feed held(room_, feeds[build].schema(), chained(room_, std::move(kept[build])), size);
    Feed passed(room_, feeds[probe].schema(), std::move(rest));
    Sides<Feed> pair = in_order(build, std::move(held), std::move(passed));
    const Level below{level.depth + 1, level.stalls, build};
    Generator<Meeting> inner = meet(pair, below);
    while (auto meeting = inner.next()) co_yield std::move(*meeting);
  }

  static Sides<Feed> in_order(Side side, Feed own, Feed opposite) {
    if (side == Side::right) std::swap(own, opposite);
    return {std::move(own), std::move(opposite)};
  }

  /// For rows that no hash can split. A block of one side meets all of the other, so it learns all
  /// about its own rows and nothing need be remembered. A full join takes each side in turn.
  Generator<Meeting> in_blocks(Sides<Feed>& feeds) {
    Sides<SpoolPtr> spools;
    for (const Side side : both_sides) spools[side] = feeds[side].spool();
    for (const Side side : both_sides) {
      if ((side == Side::right) != (spec_.kind == JoinKind::right) &&
          spec_.kind != JoinKind::full) {
        continue;
      }
      JoinSpec spec = spec_;
      if (spec.kind == JoinKind::full)
        spec.kind = side == Side::left ? JoinKind::left : JoinKind::right;
      for (Feed blocks(room_, spools[side], false); !blocks.ended();) {
        Feed probe(room_, spools[other(side)], false);
        Meeting meeting = next_block(spec, side, blocks, probe);
        meeting.leftovers_only = spec_.kind == JoinKind::full && side == Side::right;
        ++record_.blocks;
        co_yield std::move(meeting);
      }
    }
  }

  Meeting next_block(const JoinSpec& spec, Side side, Feed& blocks, Feed& probe) {
    probe.hold();
    do {
      blocks.hold();
    } while (!blocks.holds_all() && blocks.held_size().rows < max_rows / 2 &&
             room_.make_spare(table_bytes(blocks.held_size().rows)));
    const Table held = blocks.held();
    for (std::size_t rows = held.rows();; rows /= 2) {
      try {
        Meeting meeting = make_meeting(spec, side, held.slice(0, rows), probe, inner_hints());
        blocks.hold_instead(held.slice(rows, held.rows() - rows).batches);
        return meeting;
      } catch (const LimitReached&) {
        if (rows <= 1) throw;
      }
    }
  }

  const Room& room_;
  const JoinSpec spec_;
  const Hints hints_;
  MeetingRecord& record_;
};

}  // namespace

void check_streamable(const Hints& hints, const JoinSpec& spec) {
  const Strategy usable[] = {Strategy::hash, Strategy::direct, Strategy::partitioned};
  if (hints.distinct_prepass == true && !is_existence(spec.kind)) {
    throw ValueError("a distinct prepass suits only semi, anti, not_in and mark joins");
  }
  if (std::ranges::any_of(usable, [&](Strategy each) { return allows_strategy(hints, each); }))
    return;
  throw ValueError(
      "a join that streams or spills needs strategy 'hash', 'direct' or 'partitioned', and the "
      "hints allow none of them");
}

Generator<Meeting> meetings(const Room& room, JoinSpec spec, Sides<Feed> feeds, Hints hints,
                            MeetingRecord& record) {
  record.build = hints.build.value_or(Side::right);
  Partitioner partitioner(room, std::move(spec), std::move(hints), record);
  const Level top;
  Generator<Meeting> all = partitioner.meet(feeds, top);
  while (auto meeting = all.next()) co_yield std::move(*meeting);
  for (const Side side : both_sides) record.rows[side] = feeds[side].seen().rows;
}

}  // namespace rabbet
