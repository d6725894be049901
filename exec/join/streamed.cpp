#include "exec/join/streamed.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "core/text.hpp"
#include "exec/first_columns.hpp"
#include "exec/join/doubts.hpp"
#include "exec/join/extremes.hpp"
#include "exec/join/ranked.hpp"
#include "exec/join/unknown.hpp"
#include "exec/join/validate.hpp"
#include "exec/spill/reduce.hpp"
#include "exec/spill/scatter.hpp"
#include "exec/spill/sort.hpp"
#include "planner/choice.hpp"

namespace rabbet {
namespace {

std::string explain_record(const MeetingRecord& record, const Hints& hints, std::size_t limit) {
  const std::string side(to_string(record.build));
  if (record.tables <= 1 && record.levels == 0) {
    return (hints.build ? "A hint builds on the " : "Builds on the ") + side + ", which fits in " +
           format_bytes(limit) + ", and streams the other side past it.";
  }
  std::string text = hints.strategy == Strategy::partitioned
                         ? "A hint sets the strategy."
                         : "No table on a whole side fits in " + format_bytes(limit) + '.';
  text += " Each partition builds on the side that suits it.";
  return record.blocks > 0 ? text + " Rows that no hash can split are joined block by block."
                           : text;
}

std::string describe_tables(const MeetingRecord& record) {
  if (record.levels == 0 && record.blocks == 0) {
    return record.strategy == Strategy::hash ? "hash table" : "direct table";
  }
  const std::string text = describe_levels(record.tables, record.levels);
  return record.blocks > 0 ? text + ", " + format_count(record.blocks) + " blocks" : text;
}

}  // namespace

StreamedJoin::StreamedJoin(const Room& room, Sides<Feed> feeds, JoinSpec spec, Hints hints,
                           Cardinality validate)
    : room_(room),
      spec_(std::move(spec)),
      feeds_(std::move(feeds)),
      hints_(std::move(hints)),
      validate_(validate),
      three_valued_(is_three_valued(spec_)),
      detail_(describe_keys({spec_, {{feeds_.left.schema()}, {feeds_.right.schema()}}})) {
  check_streamable(hints_, spec_);
  rank_conditions(room_, spec_, feeds_);
}

// Braces, because the spec must be renumbered before it is passed on.
StreamedJoin::StreamedJoin(const Room& room, JoinSpec spec, StreamInput left, StreamInput right,
                           const JoinOptions& options)
    : StreamedJoin{room,
                   {{room, std::move(left), drop_unused_columns(spec, Side::left)},
                    {room, std::move(right), drop_unused_columns(spec, Side::right)}},
                   std::move(spec),
                   options.hints,
                   options.validate} {}

std::size_t StreamedJoin::number(Side side) {
  if (!numbers_[side]) {
    numbers_[side] = feeds_[side].schema().fields.size();
    feeds_[side].number();
  }
  return *numbers_[side];
}

std::size_t StreamedJoin::output_row_numbers(Side side) {
  OutputColumn column{{"row", type_of<std::uint64_t>()}};
  (side == Side::left ? column.left : column.right) = number(side);
  const auto found = std::ranges::find_if(spec_.outputs, [&](const OutputColumn& output) {
    return output.left == column.left && output.right == column.right;
  });
  const auto position = static_cast<std::size_t>(found - spec_.outputs.begin());
  if (found == spec_.outputs.end()) spec_.outputs.push_back(std::move(column));
  return position;
}

Schema StreamedJoin::schema() const { return output_schema(spec_); }

// No row may come out before the check has passed, so the side is kept and read again.
void StreamedJoin::validate(Side side) {
  std::vector<std::size_t> columns = spec_.keys[side];
  const std::vector<std::size_t> keys = first_columns(columns.size());
  columns.push_back(number(side));
  const SpoolPtr spool = feeds_[side].spool();
  feeds_[side] = Feed(room_, spool);
  Feed checked(room_, spool, false);
  checked.map(spool->schema().select(columns), [&](const Batch& batch) {
    const Batch used = batch.select(columns);
    return split_by_mask(room_, used, spec_.nulls_equal ? Mask() : null_rows(room_, used, keys))[0];
  });
  const auto check = [&](const Table& rows, bool /*whole*/ = false) {
    validate_part(room_.engine(), rows.select(keys), rows.column(keys.size()), spec_.nulls_equal,
                  validate_, side);
    return rows;
  };
  ReductionRecord record;
  Generator<Reduced> parts = reduce(room_, std::move(checked), {keys, check, check}, record);
  while (parts.next()) {
  }
}

void StreamedJoin::prepare() {
  const bool doubted_apart = three_valued_ && !has_simple_unknowns(spec_);
  if (doubted_apart) number(Side::left);
  for (const Side side : both_sides) {
    if (unique_sides(validate_)[side]) validate(side);
  }
  if (doubted_apart) {
    doubts_ = flag_doubts(room_, spec_, feeds_, *numbers_.left);
    left_in_order_ = !doubts_;
  } else if (three_valued_) {
    doubts_ = watch_for_doubts(room_, spec_, feeds_);
  }
  promote_equalities(spec_);
  if (hints_.distinct_prepass == true) {
    // Row numbers would make every row distinct.
    const auto columns =
        first_columns(numbers_.right.value_or(feeds_.right.schema().fields.size()));
    ReductionRecord record;
    feeds_.right =
        reduced_feed(room_, std::move(feeds_.right), first_rows(room_, columns, {}, record));
  }
  // A stream cannot be looked over for keys with many pairs, so this is done whatever its keys are.
  if (is_existence(spec_.kind) && extremes_decide(spec_)) {
    const auto extremes = [&](const Table& rows, bool /*whole*/ = false) {
      return extreme_right_rows(room_.engine(), {spec_, {{}, rows}});
    };
    feeds_.right =
        reduced_feed(room_, std::move(feeds_.right), {spec_.keys.right, extremes, extremes});
  }
}

Generator<Batch> StreamedJoin::rows(std::size_t most_rows) {
  if (spec_.ordered) {
    Generator<Batch> batches = ordered_rows(most_rows);
    while (auto batch = batches.next()) co_yield std::move(*batch);
    co_return;
  }
  prepare();
  Generator<Meeting> all = meetings(room_, spec_, std::move(feeds_), hints_, record_);
  while (auto meeting = all.next()) {
    Generator<Batch> batches = meeting_rows(room_, *meeting, doubts_, most_rows);
    while (auto batch = batches.next()) co_yield std::move(*batch);
  }
}

// Each left row's pairs come in right order whatever the plan, so sorting by left row is enough.
Generator<Batch> StreamedJoin::ordered_rows(std::size_t most_rows) {
  const std::size_t columns = spec_.outputs.size();
  Sides<std::size_t> numbers{};
  numbers.left = output_row_numbers(Side::left);
  if (keeps_unmatched(spec_.kind, Side::right)) numbers.right = output_row_numbers(Side::right);
  prepare();
  Sides<SpoolPtr> unsorted;
  for (const Side side : both_sides) unsorted[side] = room_.store().make_spool(schema());
  Generator<Meeting> all = meetings(room_, spec_, std::move(feeds_), hints_, record_);
  while (auto meeting = all.next()) {
    const bool in_order = meeting->whole && left_in_order_ && keeps_left_order(room_, *meeting);
    if (in_order) meeting->job.spec.outputs.resize(columns);
    Generator<Batch> batches =
        meeting_rows(room_, *meeting, doubts_, in_order ? most_rows : max_rows);
    while (auto batch = batches.next()) {
      if (in_order) {
        co_yield std::move(*batch);
      } else {
        const bool has_left =
            room_.ops().nulls(room_.context(), batch->columns[numbers.left]).empty();
        unsorted[has_left ? Side::left : Side::right]->append(*batch);
      }
    }
  }
  for (const Side side : both_sides) {
    const Reordering order{numbers[side], record_.rows[side], columns, most_rows};
    Generator<Batch> batches = reordered(room_, std::move(unsorted[side]), order);
    while (auto batch = batches.next()) co_yield std::move(*batch);
  }
}

Headcount StreamedJoin::count(Counting counting) {
  Headcount total;
  spec_.ordered = false;
  if (is_existence(spec_.kind)) {
    spec_.outputs.clear();
    Generator<Batch> batches = rows(max_rows);
    while (const auto batch = batches.next()) total.rows += batch->rows;
    return total;
  }
  prepare();
  Generator<Meeting> all = meetings(room_, spec_, std::move(feeds_), hints_, record_);
  while (const auto meeting = all.next()) total += count_meeting(room_, *meeting, counting);
  return total;
}

Plan StreamedJoin::plan() const {
  const bool split =
      record_.levels > 0 || record_.blocks > 0 || hints_.strategy == Strategy::partitioned;
  Plan plan;
  plan.backend = room_.ops().backend();
  plan.strategy = !split                                                    ? record_.strategy
                  : planner::allows_strategy(hints_, Strategy::partitioned) ? Strategy::partitioned
                                                                            : Strategy::hash;
  plan.build = record_.build;
  plan.distinct_prepass = hints_.distinct_prepass == true;
  plan.operation = std::string(to_string(spec_.kind)) + " join";
  plan.reason = explain_record(record_, hints_, room_.limit());
  plan.candidates = {plan};
  const Side probe = other(plan.build);
  plan.steps = {{0, (split ? "Partitioned " : "Streamed ") + plan.operation, detail_},
                {1,
                 "Build " + std::string(to_string(plan.build)),
                 describe_tables(record_),
                 {},
                 record_.rows[plan.build],
                 {},
                 record_.largest_table_bytes},
                {1, "Probe " + std::string(to_string(probe)), {}, {}, record_.rows[probe]}};
  room_.report(plan);
  return plan;
}

}  // namespace rabbet
