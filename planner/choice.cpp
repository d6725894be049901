#include "planner/choice.hpp"

#include <algorithm>
#include <utility>

#include "core/text.hpp"
#include "rabbet/error.hpp"

namespace rabbet::planner {
namespace {

/// Why hints that refused no candidate still left none.
std::string contradiction(const Hints& hints, const std::string& operation) {
  if (hints.strategy && std::ranges::count(hints.exclude, *hints.strategy) > 0) {
    return "strategy " + quote(to_string(*hints.strategy)) + " is both forced and excluded";
  }
  if (hints.bloom_filter == true && !may_hash(hints)) return "a Bloom filter needs a hash table";
  if (hints.distinct_prepass == true) {
    return "a distinct prepass suits only semi, anti, not_in and mark joins";
  }
  if (hints.strategy) {
    return "strategy " + quote(to_string(*hints.strategy)) + " does not apply to " + operation;
  }
  return "every strategy that applies is excluded";
}

}  // namespace

bool allows_strategy(const Hints& hints, Strategy strategy) {
  return hints.strategy.value_or(strategy) == strategy &&
         std::ranges::count(hints.exclude, strategy) == 0 &&
         (hints.bloom_filter != true || strategy == Strategy::hash);
}

bool may_hash(const Hints& hints) { return allows_strategy(hints, Strategy::hash); }

bool may_split(const Hints& hints) {
  return may_hash(hints) || allows_strategy(hints, Strategy::partitioned);
}

bool fits_direct(const KeyStatistics& keys, bool members_only) {
  const double most = std::max(static_cast<double>(keys.rows) * 256, 0x1p26);
  return keys.span && CostModel::table_bytes(Strategy::direct, keys, members_only) <= most;
}

std::optional<std::string> direct_obstacle(const KeyStatistics& keys, bool members_only) {
  if (!keys.span) return "its keys do not pack into 64 bits";
  if (fits_direct(keys, members_only)) return std::nullopt;
  return "its keys are too sparse: " + format_count(keys.rows) + " rows lie up to " +
         format_count(*keys.span) + " apart";
}

bool Choice::allows(const Candidate& candidate) const {
  return allows_strategy(hints_, candidate.strategy) &&
         hints_.build.value_or(candidate.build) == candidate.build &&
         hints_.distinct_prepass.value_or(candidate.distinct_prepass) == candidate.distinct_prepass;
}

void Choice::offer(Candidate candidate, double seconds, double bytes) {
  candidate.predicted_seconds = seconds;
  candidate.predicted_bytes = static_cast<std::size_t>(std::min(bytes, 0x1p63));
  const auto after =
      std::ranges::upper_bound(plan_.candidates, seconds, {}, &Candidate::predicted_seconds);
  plan_.candidates.insert(after, candidate);
}

void Choice::refuse(const Candidate& candidate, const std::string& why) {
  const std::string sentence = "strategy " + quote(to_string(candidate.strategy)) + ' ' + why;
  if (refusal_.find(sentence) == std::string::npos)
    refusal_ += (refusal_.empty() ? "" : "; ") + sentence;
}

Plan Choice::decide(bool tiny) {
  if (plan_.candidates.empty()) {
    throw ValueError("the hints leave no way to run this " + plan_.operation + ": " +
                     (refusal_.empty() ? contradiction(hints_, plan_.operation) : refusal_));
  }
  const auto hash = std::ranges::find(plan_.candidates, Strategy::hash, &Candidate::strategy);
  static_cast<Candidate&>(plan_) =
      tiny && hash != plan_.candidates.end() ? *hash : plan_.candidates[0];
  return std::move(plan_);
}

}  // namespace rabbet::planner
