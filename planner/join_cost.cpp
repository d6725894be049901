// The cost of a whole join: its table, and what its kind makes of the matches.

#include <algorithm>
#include <cmath>

#include "kernels/table_size.hpp"
#include "planner/choice.hpp"
#include "planner/cost.hpp"
#include "planner/estimates.hpp"
#include "planner/planner.hpp"
#include "planner/rates.hpp"

namespace rabbet::planner {
namespace {

struct Columns {
  double count = 0, row_bytes = 0;
};

Columns own_columns(const SideStatistics& side) {
  return {static_cast<double>(side.output_columns), side.output_row_bytes};
}

Columns with_keys(const SideStatistics& side, double key_row_bytes) {
  return {static_cast<double>(side.output_columns) + (key_row_bytes > 0 ? side.columns : 0),
          side.output_row_bytes + key_row_bytes};
}

class JoinPricer {
 public:
  JoinPricer(const CostModel& model, const JoinShape& shape, const Matching& matching,
             const Candidate& candidate)
      : model_(model),
        shape_(shape),
        matching_(matching),
        strategy_(candidate.strategy),
        side_(candidate.build),
        build_(shape.sides[side_]),
        probe_(shape.sides[other(side_)]),
        hits_(matching.rows[other(side_)]) {}

  Cost total() const {
    if (strategy_ == Strategy::partitioned)
      return model_.partition(build_, probe_) + unordered_result();
    return table() + (is_existence(shape_.kind) ? existence() : pairs());
  }

 private:
  double hit_rate() const { return hits_ / std::max(rows_of(probe_), 1.0); }

  bool counts_marks() const { return rows_of(probe_) >= rows_per_counted_key * build_.distinct; }

  /// Marking stops once every key is marked, which takes about log(keys) partners of each. The
  /// samples only hint at whether that will happen. A geometric mean of the two outcomes keeps a
  /// wrong guess within a small multiple of the best plan, either way.
  double probed_share() const {
    const bool marks = is_existence(shape_.kind) && side_ == Side::left && !shape_.has_conditions;
    if (!marks || probe_.clustered || !counts_marks() || matching_.pairs <= 0) return 1;
    const double needed = (std::log(build_.distinct + 1) + 1) * rows_of(build_) / matching_.pairs;
    const double chance = rate::every_key_marked * matching_.rows.left / rows_of(build_);
    return std::pow(std::min(needed, 1.0), chance);
  }

  Cost while_probing(double nanoseconds, double bytes = 0) const {
    return model_.step(nanoseconds, std::max(rows_of(probe_), matching_.pairs), bytes);
  }

  /// Reading something for each hit, from `bytes` that are laid out by build row or key.
  double reach(double bytes) const {
    if (build_.clustered && probe_.clustered) return 0;
    const double used = std::min(1.0, 4 * matching_.rows[side_] / std::max(rows_of(build_), 1.0));
    return (1 - probe_.repeat_share) * (1 - probe_.common_share) * model_.access(bytes * used);
  }

  Cost table() const {
    if (strategy_ == Strategy::merge) return model_.merge(build_, probe_);
    if (uses_index(strategy_)) {
      const IndexStatistics& index = *build_.index;
      const double untested = rows_of(probe_) * rows_of(build_) / std::max(index.keys, 1.0);
      return model_.search(strategy_, build_, probe_) +
             test(index.leaves_equalities ? untested : 0);
    }
    const bool members = members_only(shape_, side_);
    const bool grouped = !is_existence(shape_.kind) || shape_.has_conditions;
    return model_.build(strategy_, build_, members, grouped) +
           model_.probe(strategy_, build_, probe_, members, hit_rate()) * probed_share();
  }

  Cost test(double pairs) const {
    return model_.step(pairs * (rate::test_pair + model_.access(rows_of(build_) * 8)), pairs);
  }

  /// Copying `rows` of a side's `of` rows, in order.
  static double copy(Columns columns, double rows, double of) {
    return rows * (columns.count * rate::copy_value + columns.row_bytes * rate::write_byte) +
           std::min(of, 8 * rows) * columns.row_bytes * rate::read_byte;
  }

  static double fill_missing(Columns columns, double rows) {
    return rows * (columns.count * rate::missing_value + columns.row_bytes * rate::write_byte);
  }

  /// Turning the ids of hits into pairs, where build keys repeat.
  Cost expand(double probe_rows) const {
    const bool numbered = strategy_ == Strategy::hash || strategy_ == Strategy::direct;
    const double grouped = numbered ? grouping_chance(build_) : repeat_chance(build_);
    const double looked_up = hits_ * rate::stretch_access * reach(rows_of(build_) * 8);
    const double spliced = probe_rows * rate::splice + matching_.pairs * rate::splice_pair;
    const double whole = hits_ * rows_per_rare_repeat < probe_rows
                             ? spliced + hits_ * rate::splice_hit
                             : probe_rows * rate::stretch + matching_.pairs * rate::expand;
    return while_probing(whole + looked_up) * grouped +
           while_probing(spliced) * std::max(repeat_chance(build_) - grouped, 0.0);
  }

  Cost existence() const {
    const SideStatistics& left = shape_.sides.left;
    const double kept = shape_.kind == JoinKind::mark ? 0 : result_rows(shape_, matching_);
    const Cost output = model_.step(copy(with_keys(left, left.key_row_bytes), kept, rows_of(left)) +
                                        rows_of(left) * rate::decide_row,
                                    rows_of(left));
    if (shape_.has_conditions) {
      // Building on the right lets each left row stop at its first partner.
      return output + expand(hits_) +
             test(side_ == Side::left ? matching_.pairs : std::min(matching_.pairs, 4 * hits_));
    }
    if (side_ == Side::right) return output;
    if (lists_left_rows(shape_.kind, strategy_, build_.rows, probe_.rows)) {
      return output + expand(hits_) +
             while_probing(matching_.pairs * rate::list_row, matching_.pairs * 12);
    }
    const double rows = rows_of(build_);
    const double spread =
        strategy_ == Strategy::merge
            ? rows * rate::fill_mark + build_.distinct * rate::read_run_mark
            : rows * rate::read_mark * (1 + (uses_index(strategy_) ? model_.access(rows) : 0));
    return output +
           while_probing(probed_share() * rows_of(probe_) * rate::count_hit +
                         probed_share() * hits_ *
                             (rate::mark + rate::mark_access * reach(build_.distinct)) +
                         matching_.rows[side_] / rows_per_key(build_) *
                             (counts_marks() ? rate::first_counted_mark : rate::first_mark)) +
           model_.step(spread * repeat_chance(build_), rows / 4, 2 * rows);
  }

  Cost unmatched(Side side, double key_row_bytes) const {
    const SideStatistics& own = shape_.sides[side];
    const double rows = rows_of(own) - matching_.rows[side];
    return model_.step(copy(with_keys(own, key_row_bytes), rows, rows_of(own)) +
                           fill_missing(own_columns(shape_.sides[other(side)]), rows),
                       rows, rows_of(own));
  }

  /// Noting one side's matched rows: from the pairs, or where those are many, by probing again.
  Cost mark_matched(double each) const {
    if (shape_.has_conditions || matching_.pairs <= most_marked_pairs * rows_of(probe_))
      return while_probing(matching_.pairs * each);
    return model_.probe(strategy_ == Strategy::direct ? strategy_ : Strategy::hash, build_, probe_,
                        false, hit_rate()) +
           while_probing(hits_ * each);
  }

  Cost pairs() const {
    const double key_row_bytes = shape_.sides.left.key_row_bytes;
    const bool sorts = shape_.ordered && side_ == Side::left;
    const bool keeps_probe = keeps_unmatched(shape_.kind, other(side_));
    const bool in_place = keeps_probe && !shape_.has_conditions &&
                          (side_ == Side::right || (shape_.kind == JoinKind::right && !sorts));
    const double misses = in_place ? rows_of(probe_) - hits_ : 0;
    const double pairs = matching_.pairs;

    // Where each probe row has one partner, the result shares the probe side's columns.
    const double all_kept = in_place ? 1 : std::clamp(2 * hit_rate() - 1, 0.0, 1.0);
    const double shared =
        sorts || shape_.has_conditions ? 0 : all_kept * (1 - repeat_chance(build_));
    const Columns gathered = own_columns(build_);
    Cost cost =
        expand(hits_ + misses) +
        while_probing(rows_of(probe_) * rate::count_hit + (1 - all_kept) * hits_ * rate::compact +
                      (1 - shared) *
                          copy(with_keys(probe_, key_row_bytes), pairs + misses, rows_of(probe_)) +
                      copy(gathered, pairs, 0) + fill_missing(gathered, misses) +
                      pairs * gathered.count * rate::gather_access *
                          reach(rows_of(build_) * gathered.row_bytes));
    if (shape_.has_conditions) cost = cost + test(pairs);
    if (keeps_probe && !in_place)
      cost = cost + unmatched(other(side_), key_row_bytes) + mark_matched(rate::mark_probe_row);
    if (keeps_unmatched(shape_.kind, side_)) {
      cost = cost + unmatched(side_, key_row_bytes) +
             mark_matched(rate::mark_build_row + rate::mark_access * reach(rows_of(build_))) +
             while_probing(matching_.rows[side_] * rate::first_build_mark);
    }
    return sorts ? cost + sort(pairs) : cost;
  }

  Cost sort(double pairs) const {
    return model_.step(pairs * 2 * (rate::group_row + model_.access(pairs * 4)), pairs, pairs * 32);
  }

  /// Rows that were joined by partitions come in no useful order.
  Cost unordered_result() const {
    const double rows = result_rows(shape_, matching_);
    double gathers = 0;
    for (const Side side : both_sides) {
      const Columns columns = with_keys(shape_.sides[side], shape_.sides[side].key_row_bytes);
      gathers +=
          copy(columns, rows, 0) +
          rows * columns.count * model_.access(rows_of(shape_.sides[side]) * columns.row_bytes);
    }
    const Cost cost = model_.step(gathers + rows * rate::row_from_part, rows);
    return shape_.ordered || is_existence(shape_.kind) ? cost + sort(rows) : cost;
  }

  const CostModel& model_;
  const JoinShape& shape_;
  const Matching& matching_;
  Strategy strategy_;
  Side side_;
  const SideStatistics& build_;
  const SideStatistics& probe_;
  double hits_;  ///< Probe rows with a partner.
};

/// Takes the repeats out of the right side's statistics, and gives what that costs.
Cost apply_prepass(const CostModel& model, JoinShape& shape, Matching& matching) {
  SideStatistics& right = shape.sides.right;
  Cost cost = model.distinct(right.sorted ? Strategy::merge : Strategy::hash, right, false);
  if (fits_direct(right, false)) {
    cost = std::min(cost, model.distinct(Strategy::direct, right, false),
                    [](Cost a, Cost b) { return a.nanoseconds < b.nanoseconds; });
  }
  if (!shape.has_conditions) {
    matching = {{matching.rows.left, matching.rows.right / rows_per_key(right)},
                matching.rows.left};
    right.rows = static_cast<std::uint64_t>(right.distinct);
    right.repeat_share = right.common_share = 0;
  }
  // The pass is planned and gathered like a call of its own.
  const double rows = rows_of(right);
  return cost + Cost{rate::prepass} +
         model.step(rows * right.columns * (rate::copy_value + 8 * rate::write_byte), rows,
                    rows * 8 * right.columns);
}

}  // namespace

Cost CostModel::join(JoinShape shape, const Candidate& candidate) const {
  Matching matching = estimate_matching(shape);
  const Cost wasted = wasted_check(shape, candidate);
  const Cost prepass = candidate.distinct_prepass ? apply_prepass(*this, shape, matching) : Cost{};
  return wasted + prepass + JoinPricer(*this, shape, matching, candidate).total();
}

}  // namespace rabbet::planner
