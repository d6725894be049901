#include "rabbet/compare.hpp"

#include <utility>

#include "core/text.hpp"
#include "core/types.hpp"
#include "exec/batches.hpp"
#include "exec/bounds.hpp"
#include "exec/groups.hpp"
#include "exec/join/existence.hpp"
#include "exec/ordering.hpp"
#include "kernels/comparison.hpp"

namespace rabbet {
namespace {

void check_inputs(const Sides<Table>& tables, Comparison op) {
  for (const Side side : both_sides) {
    const std::string role = side == Side::left ? "the input of values" : "the input of candidates";
    check_addressable(tables[side], role);
    if (const std::size_t columns = tables[side].schema.fields.size(); columns != 1)
      throw ValueError(role + " must have one column, not " + format_count(columns));
  }
  check_comparable(tables.left.schema.fields[0], tables.right.schema.fields[0]);
  if (op == Comparison::eq || op == Comparison::ne) return;
  for (const Side side : both_sides) check_orderable(tables[side].schema.fields[0]);
}

/// Where the comparison holds for some candidate.
struct Matched {
  Mask mask;
  Plan plan;
};

Matched match_equal(const Engine& engine, const Sides<Table>& tables, const Hints& hints) {
  const JoinSpec spec{.kind = JoinKind::semi, .keys = {{0}, {0}}};
  PlannedJoin join(engine, JoinJob::of(spec, tables.left, tables.right), hints);
  Mask mask = matched_rows(join);
  return {std::move(mask), join.finish()};
}

Matched match_bounds(const Engine& engine, const Sides<Table>& tables, Comparison op,
                     const Hints& hints) {
  const std::size_t rows = tables.left.rows();
  Matched matched{engine.ops.filled_mask(engine.context, rows),
                  single_pass_plan(engine, "comparison", rows,
                                   "Only the extreme candidates can decide it.", hints)};
  matched.plan.steps.push_back({.depth = 1, .label = "Extremes", .rows = tables.right.rows()});
  const auto columns = in_common_order(engine, {tables.left.column(0), tables.right.column(0)}, op);
  const auto candidates = engine.ops.gather(engine.context, columns.right);
  for (const Selection& row : deciding_rows(engine, {Selection::run(0, 1)}, columns.right, op)) {
    engine.ops.mark_comparison(engine.context, columns.left, op,
                               candidates->take(engine.context, row), matched.mask);
  }
  return matched;
}

/// Where the comparison is unknown for some candidate. Empty if that is nowhere.
Mask unknown_values(const Engine& engine, const Sides<Table>& tables) {
  const auto& [ops, context] = engine;
  if (tables.right.rows() == 0) return {};
  if (ops.nulls(context, tables.right.column(0)).empty())
    return ops.nulls(context, tables.left.column(0));
  return ops.filled_mask(context, tables.left.rows(), true);
}

/// The three-valued negation of what `booleans` would make of these masks. Spoils both.
Array negation(const Engine& engine, const Mask& matched, const Mask& unknown) {
  const auto& [ops, context] = engine;
  if (unknown.empty()) {
    ops.invert(context, matched);
    return ops.booleans(context, matched, {});
  }
  const Mask& holds = unknown;  // Where it is neither matched nor unknown.
  ops.unite(context, holds, matched);
  ops.invert(context, holds);
  ops.invert(context, matched);
  return ops.booleans(context, holds, matched);
}

/// ALL is the negation of ANY with the opposite comparison.
Array quantify(const Sides<Table>& tables, Comparison op, bool all, const RunOptions& options) {
  check_inputs(tables, op);
  const Call call(options.hints, options.resources, Locations::of(tables.left, tables.right));
  const Engine& engine = call.engine();
  const Comparison sought = all ? negated(op) : op;
  auto [matched, plan] = sought == Comparison::eq
                             ? match_equal(engine, tables, options.hints)
                             : match_bounds(engine.intermediate(), tables, sought, options.hints);
  const Mask unknown = unknown_values(engine, tables);
  Array result = all ? negation(engine, matched, unknown)
                     : engine.ops.booleans(engine.context, matched, unknown);
  result = deliver(engine.context, std::move(result));
  plan.operation = std::string(to_string(op)) + (all ? " all" : " any");
  call.finish(std::move(plan), result.length);
  return result;
}

}  // namespace

Array compare_any(const Input& values, Comparison op, const Input& candidates,
                  const RunOptions& options) {
  return quantify({values.table(), candidates.table()}, op, false, options);
}

Array compare_all(const Input& values, Comparison op, const Input& candidates,
                  const RunOptions& options) {
  return quantify({values.table(), candidates.table()}, op, true, options);
}

}  // namespace rabbet
