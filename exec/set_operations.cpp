#include "rabbet/set_operations.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <mutex>
#include <utility>

#include "core/text.hpp"
#include "core/types.hpp"
#include "exec/batches.hpp"
#include "exec/groups.hpp"
#include "exec/join/existence.hpp"
#include "exec/spill/set_operations.hpp"

namespace rabbet {
namespace {

std::string name_of(SetOperation operation, bool all) {
  return std::string(to_string(operation)) + (all ? " all" : "");
}

/// Whether the members of two types of one shape have the same names. Those of a list's items, and
/// of a map's keys and values, mean nothing and differ among producers.
bool same_member_names(const Type& a, const Type& b, bool in_map = false) {
  const bool named =
      !in_map && (a.layout == Layout::structure || a.layout == Layout::sparse_union ||
                  a.layout == Layout::dense_union);
  return std::ranges::equal(a.children, b.children, [&](const Field& x, const Field& y) {
    return (!named || x.name == y.name) && same_member_names(*x.type, *y.type, a.id == TypeId::map);
  });
}

Table cast_table(const Engine& engine, const Table& table, const Schema& schema) {
  const auto alike = [](const Field& x, const Field& y) { return same_type(*x.type, *y.type); };
  if (std::ranges::equal(table.schema.fields, schema.fields, alike)) return {schema, table.batches};
  std::map<std::size_t, std::vector<Batch>> parts;  // By first row.
  std::mutex mutex;
  for_each_batch(engine, table, [&](const Batch& batch, std::size_t first_row) {
    const auto cast = [&](std::size_t first, std::size_t count) {
      Batch part = batch.slice(first, count);
      for (std::size_t c = 0; c < part.columns.size(); ++c)
        part.columns[c] = engine.ops.cast(engine.context, part.columns[c], schema.fields[c].type);
      return part;
    };
    std::vector<Batch> made;
    make_fitting_batches(0, batch.rows, cast, made);
    const std::lock_guard lock(mutex);
    parts[first_row] = std::move(made);
  });
  Table result{schema};
  for (auto& [row, made] : parts) std::ranges::move(made, std::back_inserter(result.batches));
  return result;
}

Table concatenate(Table a, const Table& b) {
  a.batches.insert(a.batches.end(), b.batches.begin(), b.batches.end());
  return a;
}

/// Shares what it may, and so takes any number of rows.
Result append(const Engine& engine, const Table& a, const Table& b, const Schema& schema,
              const Hints& hints) {
  Plan plan =
      single_pass_plan(engine, "union all", a.rows() + b.rows(), "No rows are compared.", hints);
  Table both{schema};
  for (const Table* part : {&a, &b}) {
    const Table cast = cast_table(engine, *part, schema);
    if (std::ranges::all_of(cast.batches, [](const Batch& batch) {
          return std::ranges::all_of(batch.columns, is_owned);
        })) {
      both = concatenate(std::move(both), cast);
    } else {
      check_addressable(cast, "a table that must be copied");
      both = concatenate(std::move(both), take_rows(engine, cast, Selection::run(0, cast.rows())));
    }
  }
  return {std::move(both), std::move(plan)};
}

/// Groups the rows of both tables together.
Result group_both(const Engine& engine, SetOperation operation, const Table& a, const Table& b,
                  const Schema& schema, const Hints& hints) {
  // A result may share the rows of a cast, which is then no longer working memory.
  const Table both = concatenate(cast_table(engine, a, schema), cast_table(engine, b, schema));
  if (operation == SetOperation::unite) {
    auto [rows, plan] = find_distinct(engine, both, hints);
    plan.operation = name_of(operation, false);
    plan.steps.push_back({.depth = 1, .label = "Append", .rows = both.rows()});
    return {take_rows(engine, both, rows), std::move(plan)};
  }
  auto [grouping, plan] = find_groups(engine, name_of(operation, true), both, hints);
  const Selection rows = engine.ops.repeat_first_rows(
      engine.context, grouping, both.rows(), a.rows(), operation == SetOperation::difference);
  return {take_rows(engine, both, rows), std::move(plan)};
}

/// A semi or anti join in which NULLs are equal, then the distinct rows of what it keeps. Joins
/// compare mixed types as they are, so only the result is cast.
Result filter_first(const Engine& engine, SetOperation operation, const Table& a, const Table& b,
                    const Schema& schema, const Hints& hints) {
  check_addressable(a, "the first table");
  check_addressable(b, "the second table");
  const bool keep_matched = operation == SetOperation::intersect;
  JoinSpec spec{.kind = keep_matched ? JoinKind::semi : JoinKind::anti, .nulls_equal = true};
  spec.keys.left = spec.keys.right = bind_keys(schema, {});
  PlannedJoin join(engine, JoinJob::of(std::move(spec), a, b), hints);
  const Table kept = filter_rows(engine, a, matched_rows(join), keep_matched);
  Plan plan = join.finish();
  plan.steps[0].rows = kept.rows();
  const auto [rows, distinct] = find_distinct(engine, kept);
  for (Step& step : plan.steps) ++step.depth;
  plan.steps.insert(plan.steps.begin(), distinct.steps[0]);
  plan.operation = name_of(operation, false);
  return {cast_table(engine, take_rows(engine, kept, rows), schema), std::move(plan)};
}

Result run_set_operation(const Engine& engine, SetOperation operation, const Table& a,
                         const Table& b, bool all, const Hints& hints) {
  const Schema schema = set_operation_schema(operation, a.schema, b.schema, all);
  const bool is_union = operation == SetOperation::unite;
  if (is_union && all) return append(engine, a, b, schema, hints);
  if (is_union || all) return group_both(engine, operation, a, b, schema, hints);
  return filter_first(engine, operation, a, b, schema, hints);
}

}  // namespace

Schema set_operation_schema(SetOperation operation, const Schema& a, const Schema& b, bool all) {
  if (a.fields.size() != b.fields.size() || a.fields.empty()) {
    throw ValueError(name_of(operation, all) + " pairs columns by position, but the tables have " +
                     format_count(a.fields.size()) + " and " + format_count(b.fields.size()));
  }
  Schema schema = a;
  for (std::size_t c = 0; c < a.fields.size(); ++c) {
    Field& field = schema.fields[c];
    const Field& other = b.fields[c];
    if (!same_type(*field.type, *other.type)) {
      field.type = common_type(field, other);
    } else if (!same_member_names(*field.type, *other.type)) {
      throw TypeError("cannot merge left " + quote(field.name) + " with right " +
                      quote(other.name) +
                      ", because their members have other names, or another order; cast one side");
    }
    if (operation != SetOperation::unite || !all) check_key(field);
    if (operation != SetOperation::unite) continue;
    field.nullable |= other.nullable;
    // Metadata may describe the values, as it does a Polars Enum's.
    if (field.metadata != other.metadata) field.metadata.clear();
  }
  return schema;
}

Result set_operation(SetOperation operation, const Table& a, const Table& b, bool all,
                     const RunOptions& options) {
  Call call(options.hints, options.resources, Locations::of(a, b));
  const auto whole = [&] {
    return call.finish(run_set_operation(call.engine(), operation, a, b, all, options.hints));
  };
  return call.run(a.rows() + b.rows(), whole, [&] {
    return collect_call(call, [&](const Room& room) {
      return streamed_set_operation(room, operation, a, b, all, options.hints);
    });
  });
}

}  // namespace rabbet
