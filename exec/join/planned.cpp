#include "exec/join/planned.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "core/domain.hpp"
#include "core/footprint.hpp"
#include "core/key_sample.hpp"
#include "exec/batches.hpp"
#include "exec/groups.hpp"
#include "exec/join/where_search.hpp"
#include "planner/choice.hpp"
#include "planner/planner.hpp"

namespace rabbet {
namespace {

/// From the middle batch, so that the time does not grow with their number.
double value_bytes(const Table& table, std::size_t column) {
  if (table.batches.empty()) return 0;
  const Array& array = table.batches[table.batches.size() / 2].columns[column];
  return array.length == 0
             ? 8
             : static_cast<double>(footprint(array)) / static_cast<double>(array.length);
}

/// Whether equal keys of the two sides have equal hashes in their samples.
bool hash_alike(const JoinJob& job) {
  return std::ranges::equal(job.spec.keys.left, job.spec.keys.right,
                            [&](std::size_t left, std::size_t right) {
                              return domain_of(*job.tables.left.schema.fields[left].type) ==
                                     domain_of(*job.tables.right.schema.fields[right].type);
                            });
}

const char* table_name(Strategy strategy, TableContent content) {
  if (strategy == Strategy::direct) return content == TableContent::keys ? "bitmap" : "array";
  return strategy == Strategy::merge ? "sorted keys" : "hash table";
}

/// The share of a few stretches of the probe side that the table has.
double sample_hit_rate(const Engine& engine, const KeyTable& table, const JoinJob& job, Side side) {
  constexpr std::size_t stretches = 16;
  constexpr std::size_t length = 64;
  const Mask found = engine.ops.filled_mask(engine.context, stretches * length);
  const Table& probe = job.tables[side];
  const std::size_t rows = probe.rows();
  for (std::size_t i = 0, at = 0; i < stretches; ++i) {
    for (const Batch& batch : probe.slice(i * (rows / stretches), length).batches) {
      table.contains(engine.context, batch.select(job.spec.keys[side]),
                     found.slice(at, batch.rows));
      at += batch.rows;
    }
  }
  return static_cast<double>(engine.ops.count(engine.context, found)) / (stretches * length);
}

}  // namespace

double output_row_bytes(const JoinJob& job) {
  double bytes = 0;
  for (const OutputColumn& output : job.spec.outputs) {
    if (output.left) {
      bytes += value_bytes(job.tables.left, *output.left);
    } else if (output.right) {
      bytes += value_bytes(job.tables.right, *output.right);
    }
  }
  return bytes;
}

PlannedJoin::PlannedJoin(const Engine& engine, JoinJob job, const Hints& hints,
                         Sides<const IndexState*> indexes)
    : engine_(engine), job_(std::move(job)), hints_(hints) {
  const Stopwatch stopwatch;
  for (const Side side : both_sides) {
    if (indexes[side] != nullptr && indexes[side]->backend == engine.ops.backend()) {
      paths_[side] = find_index_path(job_, side, *indexes[side]);
    }
  }
  promote_equalities(job_.spec);
  for (const Side side : both_sides)
    keys_[side].emplace(engine, job_.keys(side), job_.spec.nulls_equal);
  const std::uint64_t rows = keys_.left->statistics().rows + keys_.right->statistics().rows;
  if (!planner::is_tiny(rows) || !planner::may_hash(hints) || paths_.left || paths_.right) sample();
  const JoinShape known = choose();
  if (const std::size_t size = planner::second_sample_size(known, plan_, engine.machine())) {
    keys_[plan_.build]->look_closer(size);
    choose();
  }
  plan_.planning_seconds = stopwatch.seconds();
}

void PlannedJoin::sample() {
  if (std::exchange(sampled_, true)) return;
  Sides<Buffer<std::uint64_t>> hashes;
  const Sides<std::uint64_t> rows{keys_.left->statistics().rows, keys_.right->statistics().rows};
  const auto sample_side = [&](std::size_t i) {
    const Side side = both_sides[i];
    if (paths_[side] && paths_[side]->sample) return keys_[side]->adopt(*paths_[side]->sample);
    hashes[side] = keys_[side]->sample(rows[other(side)]).hashes;
  };
  // A second thread repays its start only if it has a good part of the work.
  if (std::min(rows.left, rows.right) >= 50'000) {
    engine_.ops.for_each(engine_.context, 2, sample_side);
  } else {
    for (const std::size_t i : {0, 1}) sample_side(i);
  }
  for (const Side side : both_sides) {
    if (hints_.strategy == Strategy::merge) keys_[side]->verify(Strategy::merge);
    if (hints_.strategy == Strategy::direct && hints_.build != other(side) &&
        !keys_[side]->statistics().span) {
      keys_[side]->verify(Strategy::direct);
    }
  }
  if (hashes.left.empty() || hashes.right.empty() || planner::is_tiny(rows.left + rows.right) ||
      !hash_alike(job_))
    return;
  const auto [compared, equal] = count_meetings(engine_.context, hashes.left, hashes.right);
  overlap_ = {compared, equal};
}

bool PlannedJoin::verify(const Candidate& candidate) {
  if (keys_[candidate.build]->verify(candidate.strategy)) return true;
  return candidate.strategy == Strategy::merge &&
         keys_[other(candidate.build)]->verify(Strategy::merge);
}

void PlannedJoin::verify_candidates() {
  sample();
  choose();
  for (const Candidate& candidate : plan_.candidates) {
    while (verify(candidate)) {
    }
  }
  choose();
}

JoinShape PlannedJoin::shape() const {
  const JoinSpec& spec = job_.spec;
  JoinShape shape{spec.kind,
                  {{keys_.left->statistics()}, {keys_.right->statistics()}},
                  spec.ordered,
                  !spec.conditions.empty()};
  if (spec.may_partition) shape.memory_bytes = engine_.context.working->available();
  shape.overlap = overlap_;
  shape.checked = checked_;
  for (const Side side : both_sides) {
    if (paths_[side]) shape.sides[side].index = paths_[side]->statistics;
  }
  for (const OutputColumn& output : spec.outputs) {
    const Side side = output.left ? Side::left : Side::right;
    const auto& source = output.left ? output.left : output.right;
    if (!source) continue;
    if (std::ranges::count(spec.keys[side], *source) > 0) {
      shape.sides[side].key_row_bytes += value_bytes(job_.tables[side], *source);
      continue;
    }
    ++shape.sides[side].output_columns;
    shape.sides[side].output_row_bytes += value_bytes(job_.tables[side], *source);
  }
  return shape;
}

// A sample only bounds a key range from below, so the winner's is measured, and may then lose.
JoinShape PlannedJoin::choose() {
  if (plain_spec_) job_.spec = *std::exchange(plain_spec_, {});
  JoinShape known;
  for (;; checked_ = {plan_.strategy, plan_.build}) {
    known = shape();
    plan_ = planner::plan_join(known, hints_, engine_.machine());
    if (!verify(plan_)) break;
  }
  if (uses_index(plan_.strategy)) plain_spec_ = std::exchange(job_.spec, paths_[plan_.build]->spec);
  describe(known);
  return known;
}

void PlannedJoin::describe(const JoinShape& known) {
  std::string label = std::string(to_string(plan_.strategy)) + ' ' + plan_.operation;
  std::ranges::replace(label.begin(), label.begin() + label.find(' '), '_', ' ');
  label[0] = static_cast<char>(label[0] - 'a' + 'A');
  plan_.steps = {{0, std::move(label), describe_keys(job_),
                  static_cast<std::uint64_t>(std::min(planner::estimated_rows(known), 0x1p63))}};
  for (const Side side : {build_side(), probe_side()}) {
    const KeyStatistics& keys = known.sides[side];
    const bool prepass = plan_.distinct_prepass && side == Side::right;
    const auto rows = prepass ? static_cast<std::uint64_t>(keys.distinct) : keys.rows;
    const char* role = side != build_side()         ? "Probe "
                       : uses_index(plan_.strategy) ? "Search "
                                                    : "Build ";
    plan_.steps.push_back({1, role + std::string(to_string(side)), {}, rows});
    if (prepass) plan_.steps.push_back({2, "Distinct", {}, rows});
  }
}

Step& PlannedJoin::step(Side side) {
  const bool after_prepass = plan_.distinct_prepass && build_side() == Side::right;
  return plan_.steps[side == build_side() ? 1 : after_prepass ? 3 : 2];
}

// The right table has only its keys and the columns of conditions, so all its columns count.
void PlannedJoin::run_prepass() {
  const Stopwatch stopwatch;
  Table& right = job_.tables.right;
  const auto [rows, plan] = find_distinct(engine_, right);
  Step& record = *(&step(Side::right) + 1);
  record.label = plan.steps[0].label;
  record.rows = rows.size;
  right = take_rows(engine_.intermediate(), right, rows);
  if (build_side() == Side::right) {
    keys_.right.emplace(engine_, job_.keys(Side::right), job_.spec.nulls_equal);
    keys_.right->verify(plan_.strategy);
  }
  record.seconds = stopwatch.seconds();
}

bool PlannedJoin::wants_bloom_filter(const KeyTable& table) const {
  if (plan_.strategy != Strategy::hash && plan_.strategy != Strategy::partitioned) return false;
  if (hints_.bloom_filter) return *hints_.bloom_filter;
  const std::size_t rows = job_.tables[probe_side()].rows();
  if (planner::is_tiny(rows)) return false;
  const auto gain = [&, machine = engine_.machine()](double hit_rate) {
    return planner::bloom_gain(machine, static_cast<double>(table.bytes()),
                               static_cast<double>(table.keys()), static_cast<double>(rows),
                               hit_rate);
  };
  return gain(0) > 0 && gain(sample_hit_rate(engine_, table, job_, probe_side())) > 0;
}

std::shared_ptr<KeyTable> PlannedJoin::build(TableContent content) {
  if (plan_.distinct_prepass) run_prepass();
  const Stopwatch stopwatch;
  // Rows that stay in order can share the probe side's columns, which repays keeping them so.
  const bool any_order =
      !job_.spec.ordered && (job_.spec.outputs.empty() || plan_.strategy == Strategy::partitioned);
  const std::optional<IndexPath>& path = paths_[build_side()];
  auto table = uses_index(plan_.strategy)
                   ? path->index->keys->table(
                         {job_.spec.nulls_equal, plan_.strategy == Strategy::index_hash})
                   : keys_[build_side()]->build(plan_.strategy, content, any_order);
  keys_.left.reset();
  keys_.right.reset();
  job_.search = WhereSearch::of(engine_, job_, build_side(), table);
  Step& record = step(build_side());
  record.detail = !uses_index(plan_.strategy)                ? table_name(plan_.strategy, content)
                  : path->index->kind() == IndexKind::sorted ? "sorted index"
                                                             : "hash index";
  if (wants_bloom_filter(*table)) {
    table->add_bloom_filter(engine_.context);
    record.detail += " behind a Bloom filter";
  }
  record.rows = job_.tables[build_side()].rows();
  record.bytes = table->bytes();
  record.seconds = stopwatch.seconds();
  engine_.context.advance(*record.rows);
  since_build_ = {};
  return table;
}

Plan PlannedJoin::finish() {
  Step& record = step(probe_side());
  record.rows = job_.tables[probe_side()].rows();
  record.seconds = since_build_.seconds();
  if (job_.search && job_.search->was_used()) plan_.steps.push_back({1, "Search by where"});
  return std::move(plan_);
}

}  // namespace rabbet
