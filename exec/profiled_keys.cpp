#include "exec/profiled_keys.hpp"

#include <utility>

#include "core/types.hpp"
#include "planner/choice.hpp"
#include "planner/planner.hpp"

namespace rabbet {

ProfiledKeys::ProfiledKeys(const Engine& engine, const Table& keys, bool nulls_equal)
    : engine_(engine),
      set_(engine.ops.key_set(keys, nulls_equal)),
      nulls_equal_(nulls_equal),
      statistics_{.rows = keys.rows(), .distinct = static_cast<double>(keys.rows())} {
  statistics_.columns = static_cast<int>(keys.schema.fields.size());
  for (const Field& field : keys.schema.fields) {
    statistics_.text_columns += is_text(*field.type) || is_binary(*field.type) ? 1 : 0;
  }
}

KeySample ProfiledKeys::sample(std::optional<std::uint64_t> other_rows) {
  const std::size_t size =
      planner::sample_size(statistics_.rows, other_rows.value_or(statistics_.rows));
  // Few keys make a quick call, and without skew a quarter of the sample counts them.
  const std::size_t glance = size < 1024 ? size : size / 4;
  KeySample sample = set_->sample(engine_.context, glance);
  const auto glanced = static_cast<double>(glance);
  const bool even = sample.common_share < 0.1 || sample.distinct * 2 < glanced;
  const bool counted =
      (even && sample.distinct * 16 < glanced * glanced) || sample.repeat_share > 0.5;
  if (glance < size && !counted) sample = set_->sample(engine_.context, size);
  // A tiny call's plan must not depend on whether it was sampled.
  const bool tiny = planner::is_tiny(statistics_.rows + other_rows.value_or(0));
  adopt(tiny ? KeySample{.distinct = statistics_.distinct,
                         .span = sample.span,
                         .sorted = sample.sorted}
             : sample);
  return sample;
}

void ProfiledKeys::look_closer(std::size_t size) {
  KeySample sample = set_->sample(engine_.context, size);
  if (span_verified_) sample.span = statistics_.span;
  if (order_verified_) sample.sorted = statistics_.sorted;
  adopt(sample);
}

ProfiledKeys ProfiledKeys::represented_by(const Table& keys) const {
  ProfiledKeys some(engine_, keys, nulls_equal_);
  some.statistics_ = statistics_;
  some.sampled_ = sampled_;
  return some;
}

void ProfiledKeys::adopt(const KeySample& sample) {
  sampled_ = true;
  statistics_.span = sample.span;
  statistics_.sorted = sample.sorted;
  statistics_.distinct = sample.distinct;
  statistics_.null_share = nulls_equal_ ? 0 : sample.null_share;
  statistics_.repeat_share = sample.repeat_share;
  statistics_.code_words = sample.code_words;
  statistics_.hashed = sample.hashed;
  statistics_.clustered = sample.clustered;
  statistics_.common_share = sample.common_share;
}

bool ProfiledKeys::verify(Strategy strategy) {
  if (strategy == Strategy::direct && !std::exchange(span_verified_, true)) {
    statistics_.span = set_->span(engine_.context);
    return true;
  }
  if (strategy == Strategy::merge && !std::exchange(order_verified_, true)) {
    const std::optional<std::size_t> keys = set_->sorted_keys(engine_.context);
    statistics_.sorted = keys.has_value();
    // A tiny call's plan must not depend on whether this was asked.
    if (keys && !planner::is_tiny(statistics_.rows)) {
      statistics_.distinct = static_cast<double>(*keys);
      statistics_.repeat_share = 1 - statistics_.distinct / static_cast<double>(statistics_.rows);
      statistics_.counted = true;
    }
    return true;
  }
  return false;
}

TableSpec ProfiledKeys::spec(Strategy strategy, TableContent content) const {
  return {strategy, content, planner::expected_keys(statistics_)};
}

std::shared_ptr<KeyTable> ProfiledKeys::build(Strategy strategy, TableContent content,
                                              bool any_order) {
  TableSpec wanted = spec(strategy, content);
  wanted.any_order = any_order;
  return set_->build(engine_.context, wanted);
}

Grouping ProfiledKeys::group(Strategy strategy, TableContent content) {
  return set_->group(engine_.context, spec(strategy, content));
}

std::shared_ptr<KeyIndex> ProfiledKeys::index(Strategy strategy) {
  return set_->index(engine_.context, spec(strategy, TableContent::rows));
}

Strategy plan_table(const Engine& engine, ProfiledKeys& keys, bool members_only,
                    const Hints& hints) {
  if (hints.strategy == Strategy::direct) keys.verify(Strategy::direct);
  Plan plan;
  do {
    plan = planner::plan_table(keys.statistics(), members_only, hints, engine.machine());
  } while (keys.verify(plan.strategy));
  return plan.strategy;
}

Plan plan_grouping(const Engine& engine, std::string operation, ProfiledKeys& keys, bool with_ids,
                   const Hints& hints) {
  const Stopwatch stopwatch;
  if (!keys.sampled() && (!planner::is_tiny(keys.statistics().rows) || !planner::may_hash(hints)))
    keys.sample();
  if (hints.strategy) keys.verify(*hints.strategy);
  Plan plan;
  do {
    plan = planner::plan_grouping(operation, keys.statistics(), with_ids, hints, engine.machine());
  } while (keys.verify(plan.strategy));
  const char* method = plan.strategy == Strategy::merge    ? "Stream "
                       : plan.strategy == Strategy::direct ? "Direct "
                                                           : "Hash ";
  plan.steps = {{.label = method + std::move(operation),
                 .estimated_rows = static_cast<std::uint64_t>(keys.statistics().distinct)}};
  plan.planning_seconds = stopwatch.seconds();
  return plan;
}

}  // namespace rabbet
