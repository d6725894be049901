#include "exec/join/meeting_rows.hpp"

#include <algorithm>
#include <utility>

#include "exec/join/existence.hpp"
#include "kernels/bits.hpp"

namespace rabbet {
namespace {

/// Turns pieces into parcels. The pieces' batches must outlive those.
class Packer {
 public:
  Packer(const Room& room, const Meeting& meeting, std::size_t most_rows)
      : room_(room),
        meeting_(meeting),
        most_rows_(most_rows),
        no_probe_rows_(room, meeting.job.tables[other(meeting.build)]),
        build_row_bytes_(row_bytes(extent_of(meeting.job.tables[meeting.build]))) {}

  /// For pieces with rows of this probe batch.
  std::size_t piece_rows(const Batch& probe = {}) const {
    return parcel_rows(room_, build_row_bytes_ + row_bytes(extent_of(probe)), most_rows_);
  }

  Parcel pack(Piece piece) const {
    const std::size_t rows = piece.size();
    return {rows, [this, piece = std::move(piece)](const Engine& engine, auto first, auto count) {
              return gather_piece(engine, meeting_.job, piece, first, count,
                                  [&](auto... arguments) { return take(engine, arguments...); });
            }};
  }

  Generator<Batch> copy_out(std::size_t count, std::function<Piece(std::size_t)> piece) const {
    return rabbet::copy_out(
        room_, count, most_rows_,
        [this, piece = std::move(piece)](std::size_t i) { return pack(piece(i)); });
  }

 private:
  // Nothing is shared with an input, so that a batch which the caller keeps pins no more than
  // itself.
  Array take(const Engine& engine, Side side, std::size_t column, const SideRows& from) const {
    if (from.batch == nullptr) {
      const Copier& whole = side == meeting_.build ? *meeting_.build_rows : no_probe_rows_;
      return whole.take(engine.context, column, from.rows);
    }
    return engine.ops.compact_gather(room_.outward().context, from.batch->columns[column])
        ->take(engine.context, from.rows);
  }

  const Room& room_;
  const Meeting& meeting_;
  std::size_t most_rows_;
  Copier no_probe_rows_;
  double build_row_bytes_;
};

/// The matches of a wave, cut into parts of bounded size.
class ProbedWave {
 public:
  ProbedWave(const Room& room, const PairJoin& join, const Packer& packer, std::vector<Batch> wave)
      : context_(room.context()), join_(join), batches_(std::move(wave)), probed_(batches_.size()) {
    room.ops().for_each(context_, batches_.size(),
                        [&](std::size_t i) { probed_[i] = join.start(batches_[i], 0); });
    for (const PairJoin::Probed& probed : probed_) {
      const std::uint64_t size = std::max<std::uint64_t>(probed.matches->size(), 1);
      const std::size_t step = packer.piece_rows(*probed.batch);
      steps_.push_back(step);
      first_parts_.push_back(first_parts_.back() + ceil_div(size, step));
    }
  }

  std::size_t batches() const { return batches_.size(); }
  std::size_t parts() const { return first_parts_.back(); }

  Piece pairs(std::size_t part) const {
    const auto i = static_cast<std::size_t>(std::ranges::upper_bound(first_parts_, part) -
                                            first_parts_.begin() - 1);
    const Matches& matches = *probed_[i].matches;
    const std::uint64_t first = (part - first_parts_[i]) * steps_[i];
    const std::size_t count = std::min(steps_[i], matches.size() - first);
    return join_.pairs(probed_[i], part,
                       count == 0 ? RowPairs() : matches.pairs(context_, first, count));
  }

  Piece unmatched(std::size_t batch) const { return join_.unmatched(probed_[batch]); }

 private:
  const Context& context_;
  const PairJoin& join_;
  std::vector<Batch> batches_;
  std::vector<PairJoin::Probed> probed_;
  std::vector<std::size_t> steps_, first_parts_{0};
};

Generator<Batch> pair_rows(const Room& room, const Meeting& meeting, std::size_t most_rows) {
  const PairJoin join(room.engine(), meeting.job, meeting.build, meeting.table);
  const Packer packer(room, meeting, most_rows);
  Generator<Batch> batches;
  while (!meeting.probe->ended()) {
    const ProbedWave wave(room, join, packer, meeting.probe->wave());
    if (meeting.leftovers_only) {
      room.ops().for_each(room.context(), wave.parts(), [&](std::size_t i) { wave.pairs(i); });
      continue;
    }
    batches = packer.copy_out(wave.parts(), [&](std::size_t i) { return wave.pairs(i); });
    while (auto batch = batches.next()) co_yield std::move(*batch);
    if (!keeps_unmatched(meeting.job.spec.kind, other(meeting.build))) continue;
    batches = packer.copy_out(wave.batches(), [&](std::size_t i) { return wave.unmatched(i); });
    while (auto batch = batches.next()) co_yield std::move(*batch);
  }
  const Selection leftovers = join.leftovers();
  const std::size_t step = packer.piece_rows();
  batches = packer.copy_out(ceil_div(leftovers.size, step), [&](std::size_t i) {
    Piece piece{};
    piece.sides[meeting.build] = {
        leftovers.slice(i * step, std::min(step, leftovers.size - i * step))};
    return piece;
  });
  while (auto batch = batches.next()) co_yield std::move(*batch);
}

/// `matched(i)` says which rows of batch `i` have a partner.
Generator<Batch> judged(const Room& room, const Meeting& meeting, const Packer& packer,
                        const Doubts& doubts, const std::vector<Batch>& left,
                        std::function<Mask(std::size_t)> matched) {
  return packer.copy_out(left.size(), [&, matched = std::move(matched)](std::size_t i) {
    return existence_piece(room.outward(), meeting.job.spec.kind, left[i], 0, matched(i),
                           doubts ? doubts(left[i]) : Mask());
  });
}

Generator<Batch> looked_up_rows(const Room& room, const Meeting& meeting, const Doubts& doubts,
                                std::size_t most_rows) {
  const RightLookup lookup(room.engine(), meeting.job, meeting.table);
  const Packer packer(room, meeting, most_rows);
  while (!meeting.probe->ended()) {
    const std::vector<Batch> wave = meeting.probe->wave();
    Generator<Batch> batches = judged(room, meeting, packer, doubts, wave, [&](std::size_t i) {
      Mask matched = room.ops().make<std::uint8_t>(room.context().working, wave[i].rows);
      lookup.test(wave[i], matched);
      return matched;
    });
    while (auto batch = batches.next()) co_yield std::move(*batch);
  }
}

Mask mark_left(const Room& room, const Meeting& meeting) {
  LeftMarker marker(room.engine(), meeting.job, meeting.table);
  while (!meeting.probe->ended() && !marker.complete()) {
    const std::vector<Batch> wave = meeting.probe->wave();
    room.ops().for_each(room.context(), wave.size(), [&](std::size_t i) { marker.add(wave[i]); });
  }
  return marker.finish();
}

Generator<Batch> marked_rows(const Room& room, const Meeting& meeting, const Doubts& doubts,
                             std::size_t most_rows) {
  const Mask matched = mark_left(room, meeting);
  const std::vector<Batch>& left = meeting.job.tables.left.batches;
  std::vector<std::size_t> starts(1);
  for (const Batch& batch : left) starts.push_back(starts.back() + batch.rows);
  const Packer packer(room, meeting, most_rows);
  Generator<Batch> batches = judged(room, meeting, packer, doubts, left, [&](std::size_t i) {
    return matched.slice(starts[i], left[i].rows);
  });
  while (auto batch = batches.next()) co_yield std::move(*batch);
}

}  // namespace

bool keeps_left_order(const Room& room, const Meeting& meeting) {
  return is_existence(meeting.job.spec.kind) ||
         PairJoin(room.engine(), meeting.job, meeting.build, meeting.table).keeps_left_order();
}

Generator<Batch> meeting_rows(const Room& room, const Meeting& meeting, const Doubts& doubts,
                              std::size_t most_rows) {
  if (!is_existence(meeting.job.spec.kind)) return pair_rows(room, meeting, most_rows);
  return (meeting.build == Side::right ? looked_up_rows : marked_rows)(room, meeting, doubts,
                                                                       most_rows);
}

Headcount count_meeting(const Room& room, const Meeting& meeting, Counting counting) {
  Census census(room.engine(), meeting.job, meeting.build, meeting.table, counting);
  while (!meeting.probe->ended()) {
    const std::vector<Batch> wave = meeting.probe->wave();
    room.ops().for_each(room.context(), wave.size(), [&](std::size_t i) { census.add(wave[i]); });
  }
  return meeting.leftovers_only ? Headcount{census.leftovers()} : census.finish();
}

}  // namespace rabbet
