#include "planner/placement.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/text.hpp"
#include "rabbet/error.hpp"

namespace rabbet::planner {
namespace {

using Names = std::vector<std::string>;

/// A prepass reads every row once more, so it must save a good share of the bytes.
constexpr double prepass_pays_below = 0.7;

bool is_whole(const Distribution& distribution) { return distribution.partitions == 1; }

bool has(const Names& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

/// For each of `count` hashed columns, the first of `keys` keys for which `fits(column, key)`.
template <class Fits>
std::optional<std::vector<std::size_t>> align(std::size_t count, std::size_t keys, Fits fits) {
  std::vector<std::size_t> found;
  for (std::size_t column = 0; column < count; ++column) {
    std::size_t key = 0;
    while (key < keys && !fits(column, key)) ++key;
    if (key == keys) return std::nullopt;
    found.push_back(key);
  }
  return found;
}

/// Which of `keys` the rows are hashed on, if they are hashed on nothing else.
std::optional<std::vector<std::size_t>> hashed_on(const Distribution& rows, const Names& keys) {
  if (rows.kind != Spread::hashed) return std::nullopt;
  return align(rows.keys.size(), keys.size(),
               [&](std::size_t column, std::size_t k) { return has(rows.keys[column], keys[k]); });
}

/// A model of one input's keys: if n rows, drawn from `total` keys, have a share s of distinct
/// ones, then n s = total (1 - s^2). That is right both for few rows and for many.
struct Sizes : InputStatistics {
  double total_keys = 0;
  double distinct_share = 1;  ///< Of the rows of one partition.

  explicit Sizes(const DistributedInput& input)
      : InputStatistics(input.statistics.value_or(InputStatistics{})), total_keys(rows) {
    if (sample_keys >= sample_rows || sample_keys <= 0 || rows <= 0) return;
    const double sampled = sample_keys / sample_rows;
    const double keys = sample_keys / (1 - sampled * sampled);
    const double each = rows / static_cast<double>(input.distribution.partitions);
    distinct_share = 2 * keys / (std::hypot(each, 2 * keys) + each);
    total_keys = std::min(keys, rows * distinct_share);
  }

  double total_share() const { return rows > 0 ? total_keys / rows : 1; }
};

/// One way to run the join. Its routes count the bytes that change partition or are copied; all but
/// one in `workers` of those cross between workers.
struct Choice {
  Placement placement;
  Sides<Route> routes = {};
  std::size_t partitions = 1;
  std::uint64_t seed = 0;
  double held = 0;  ///< The most that is brought together for every worker to have.

  double cost() const { return routes.left.bytes + routes.right.bytes; }
};

double crossing(double bytes, const PlacementOptions& options) {
  return bytes * (1 - 1 / static_cast<double>(options.workers));
}

class JoinPlacer {
 public:
  JoinPlacer(const DistributedJoin& join, const PlacementOptions& options)
      : join_(join),
        options_(options),
        sizes_{Sizes(*join.inputs.left), Sizes(*join.inputs.right)} {}

  PlacementPlan place() const {
    if (options_.placement == Placement::broadcast) return forced_broadcast();
    if (options_.placement == Placement::shuffle) {
      if (join_.keys.left.empty()) throw ValueError("a join without keys cannot be shuffled");
      return finish(shuffle(), "asked for");
    }
    if (is_whole(rows(Side::left)) && is_whole(rows(Side::right))) {
      return finish({Placement::local}, "each input is one partition");
    }
    if (hashed_alike()) {
      return finish({Placement::local, {}, rows(Side::left).partitions, rows(Side::left).seed},
                    "the inputs are hashed alike on the join keys");
    }
    if (const auto side = replica())
      return finish(broadcast(*side), name(*side) + " is replicated");
    if (options_.placement == Placement::local) {
      throw ValueError("a local join would miss rows: the left input is " +
                       to_string(rows(Side::left)) + " and the right is " +
                       to_string(rows(Side::right)) + ", so equal keys may lie apart");
    }
    if (join_.keys.left.empty()) return finish(broadcast(Side::right), "there is no key to hash");
    return cheapest();
  }

 private:
  const Distribution& rows(Side side) const { return join_.inputs[side]->distribution; }
  bool measured() const { return join_.inputs.left->statistics && join_.inputs.right->statistics; }
  double workers() const { return static_cast<double>(options_.workers); }
  static std::string name(Side side) { return "the " + std::string(to_string(side)) + " input"; }

  /// Whether a row of this side gives output that depends on all of its partners at once.
  bool is_kept(Side side) const {
    return keeps_unmatched(join_.kind, side) || (is_existence(join_.kind) && side == Side::left);
  }

  /// Whether repeated rows of this side change nothing.
  bool is_set(Side side) const {
    return is_existence(join_.kind) && side == Side::right && !join_.unique[side];
  }

  bool hashed_alike() const {
    const Distribution &left = rows(Side::left), &right = rows(Side::right);
    return left.kind == Spread::hashed && right.kind == Spread::hashed &&
           left.partitions == right.partitions && left.seed == right.seed &&
           left.keys.size() == right.keys.size() &&
           align(left.keys.size(), join_.keys.left.size(), [&](std::size_t column, std::size_t k) {
             return has(left.keys[column], join_.keys.left[k]) &&
                    has(right.keys[column], join_.keys.right[k]);
           });
  }

  std::optional<Side> replica() const {
    for (const Side side : {Side::right, Side::left}) {
      if (rows(side).kind == Spread::replicated && !is_kept(side)) return side;
    }
    return std::nullopt;
  }

  /// The cost of bringing `bytes` of a side together, and then giving each worker a copy.
  double copy_cost(Side side, double bytes, bool distinct) const {
    const Sizes& sizes = sizes_[side];
    const double gathered = is_whole(rows(side)) ? 0 : distinct ? sizes.distinct_share : 1;
    return bytes * (gathered + workers() * (distinct ? sizes.total_share() : 1));
  }

  Choice broadcast(Side side) const {
    const Side streamed = other(side);
    Choice choice{Placement::broadcast, {}, rows(streamed).partitions, options_.seed};
    Route& route = choice.routes[side];
    route.movement = Placement::broadcast;
    if (rows(side).kind != Spread::replicated) {
      route.distinct = is_set(side);
      route.bytes = copy_cost(side, sizes_[side].bytes, route.distinct);
      choice.held = sizes_[side].bytes * (route.distinct ? sizes_[side].distinct_share : 1);
    }
    if (join_.unique[streamed] && !is_whole(rows(streamed)) &&
        !hashed_on(rows(streamed), join_.keys[streamed])) {
      choice.routes[streamed] = {.validated_apart = true, .bytes = sizes_[streamed].key_bytes};
    }
    return choice;
  }

  /// Moves both sides, or only the one that is not `staying`.
  Choice shuffle(std::optional<Side> staying, std::span<const std::size_t> keys) const {
    const std::size_t most = std::max(rows(Side::left).partitions, rows(Side::right).partitions);
    Choice choice{Placement::shuffle,
                  {},
                  staying ? rows(*staying).partitions : options_.partitions.value_or(most),
                  staying ? rows(*staying).seed : options_.seed};
    for (const Side side : both_sides) {
      if (side == staying) continue;
      Route& route = choice.routes[side];
      const double share = sizes_[side].distinct_share;
      route.movement = Placement::shuffle;
      route.distinct = is_set(side) && (options_.placement || share < prepass_pays_below);
      route.bytes = sizes_[side].bytes * (route.distinct ? share : 1);
      for (const std::size_t key : keys) route.keys.push_back(join_.keys[side][key]);
    }
    return choice;
  }

  Choice shuffle() const {
    std::vector<std::size_t> every_key(join_.keys.left.size());
    std::iota(every_key.begin(), every_key.end(), 0);
    std::optional<Choice> best;
    for (const Side side : both_sides) {
      const auto keys = hashed_on(rows(side), join_.keys[side]);
      if (!keys || options_.partitions.value_or(rows(side).partitions) != rows(side).partitions) {
        continue;
      }
      const Choice choice = shuffle(side, *keys);
      if (!best || (!options_.placement && choice.cost() < best->cost())) best = choice;
    }
    return best ? *best : shuffle(std::nullopt, every_key);
  }

  /// The same shuffle, after one side has dropped the rows that can have no partner.
  std::optional<Choice> filtered(Choice choice, Side side) const {
    Route& route = choice.routes[side];
    const bool needs_unmatched = is_kept(side) && join_.kind != JoinKind::semi;
    if (route.movement != Placement::shuffle || needs_unmatched || join_.unique[side]) return {};
    const Sizes& filter = sizes_[other(side)];
    const double hits = std::min(1.0, filter.total_keys / std::max(1.0, sizes_[side].total_keys));
    const double bytes = route.bytes * hits + copy_cost(other(side), filter.key_bytes, true);
    if (bytes >= route.bytes * prepass_pays_below) return {};
    route.filtered = true;
    route.bytes = bytes;
    choice.held = filter.key_bytes * filter.distinct_share;
    return choice;
  }

  /// The cheaper side to broadcast, among those that give right rows.
  std::optional<Choice> best_broadcast() const {
    std::optional<Choice> best;
    for (const Side side : {Side::right, Side::left}) {
      if (is_kept(side)) continue;
      const Choice choice = broadcast(side);
      if (!best || choice.cost() < best->cost()) best = choice;
    }
    return best;
  }

  PlacementPlan forced_broadcast() const {
    if (const auto side = replica()) return finish(broadcast(*side), "asked for");
    const auto choice = best_broadcast();
    if (!choice) {
      throw ValueError(
          "a full join cannot be broadcast: it keeps the unmatched rows of both inputs, and each "
          "worker would find its own");
    }
    PlacementPlan plan = finish(*choice, "asked for");
    plan.wants_statistics = join_.kind == JoinKind::inner && !measured();
    return plan;
  }

  PlacementPlan cheapest() const {
    const Choice plain = shuffle();
    if (!measured()) {
      PlacementPlan plan = finish(plain, "the sizes of the inputs are not known");
      plan.wants_statistics = true;
      return plan;
    }
    const auto limit = static_cast<double>(options_.broadcast_limit);
    Choice best = plain;
    for (const Side side : both_sides) {
      const auto choice = filtered(plain, side);
      if (choice && choice->held <= limit && choice->cost() < best.cost()) best = *choice;
    }
    const auto copy = best_broadcast();
    if (!copy) return finish(best, "a full join keeps both inputs, so neither can be broadcast");
    const std::string side =
        name(copy->routes.left.movement == Placement::broadcast ? Side::left : Side::right);
    if (copy->held > limit) {
      return finish(best, side + " is over the broadcast limit of " + size(limit));
    }
    // A shuffle also splits every row that it moves, and a filter probes every row once more.
    const bool filters = best.routes.left.filtered || best.routes.right.filtered;
    if (copy->cost() < (filters ? best.cost() / prepass_pays_below : best.cost())) {
      return finish(*copy, side + " is small" + beside("a shuffle", best));
    }
    return finish(best, side + " is too large to broadcast" + beside("that", *copy));
  }

  static std::string size(double bytes) { return format_bytes(static_cast<std::size_t>(bytes)); }

  std::string beside(const std::string& what, const Choice& rejected) const {
    if (options_.workers == 1) return "";
    return "; " + what + " would move " + size(crossing(rejected.cost(), options_));
  }

  PlacementPlan finish(Choice choice, std::string reason) const {
    for (const Side side : both_sides) {
      choice.routes[side].bytes = crossing(choice.routes[side].bytes, options_);
    }
    return {.operation = std::string(to_string(join_.kind)) + " join",
            .placement = choice.placement,
            .reason = std::move(reason),
            .routes = {std::move(choice.routes.left), std::move(choice.routes.right)},
            .partitions = choice.partitions,
            .seed = choice.seed,
            .shares_nulls = join_.three_valued && choice.placement != Placement::broadcast &&
                            choice.partitions > 1};
  }

  const DistributedJoin& join_;
  const PlacementOptions& options_;
  Sides<Sizes> sizes_;
};

}  // namespace

PlacementPlan place_join(const DistributedJoin& join, const PlacementOptions& options) {
  return JoinPlacer(join, options).place();
}

PlacementPlan place_grouping(const DistributedInput& input, const Names& keys,
                             const PlacementOptions& options) {
  const Distribution& rows = input.distribution;
  if (options.placement == Placement::broadcast) {
    throw ValueError("only a join can be broadcast: every worker would return every group");
  }
  PlacementPlan plan{.operation = "grouping", .routes = {{}}};
  const bool together = is_whole(rows) || hashed_on(rows, keys);
  if (together && options.placement != Placement::shuffle) {
    plan.reason = "the input is " + to_string(rows);
    plan.partitions = rows.partitions;
    plan.seed = rows.seed;
    if (!is_whole(rows)) plan.result = rows;
    for (Names& names : plan.result.keys) {
      std::erase_if(names, [&](const std::string& name) { return !has(keys, name); });
    }
    return plan;
  }
  if (options.placement == Placement::local) {
    throw ValueError("a local grouping would repeat keys: the input is " + to_string(rows) +
                     ", so equal keys may lie apart");
  }
  const Sizes sizes(input);
  plan.placement = Placement::shuffle;
  plan.reason = together ? "asked for" : "equal keys may lie in different partitions";
  plan.routes[0] = {.distinct = true,
                    .movement = Placement::shuffle,
                    .keys = keys,
                    .bytes = crossing(sizes.bytes * sizes.distinct_share, options)};
  if (keys.empty()) return plan;
  plan.partitions = options.partitions.value_or(rows.partitions);
  plan.seed = options.seed;
  plan.result = {Spread::hashed, plan.partitions, {}, plan.seed};
  for (const std::string& key : keys) plan.result.keys.push_back({key});
  return plan;
}

}  // namespace rabbet::planner
