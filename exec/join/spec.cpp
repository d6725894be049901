#include "exec/join/spec.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "core/text.hpp"
#include "core/types.hpp"
#include "exec/first_columns.hpp"
#include "exec/join/columns.hpp"
#include "planner/choice.hpp"
#include "rabbet/error.hpp"

namespace rabbet {
namespace {

constexpr Sides<const char*> roles{"the left table", "the right table"};

void check_key_options(const JoinOptions& options) {
  const bool named = !options.on.empty() || !options.left_on.empty() || !options.right_on.empty();
  if (!options.on.empty() && (!options.left_on.empty() || !options.right_on.empty())) {
    throw ValueError("give either `on`, or `left_on` and `right_on`, but not both");
  }
  if (options.left_on.size() != options.right_on.size()) {
    throw ValueError("`left_on` names " + std::to_string(options.left_on.size()) +
                     " columns, but `right_on` names " + std::to_string(options.right_on.size()));
  }
  if (options.keyless && named) throw ValueError("a keyless join cannot name keys");
  if (options.keyless && options.how != JoinKind::semi && options.how != JoinKind::anti) {
    throw ValueError("only semi and anti joins can have no keys, and this is " +
                     quote(to_string(options.how)));
  }
}

Sides<std::vector<std::size_t>> bind_keys(const Sides<const Schema*>& schemas,
                                          const JoinOptions& options, JoinOutput output) {
  check_key_options(options);
  Sides<std::vector<std::size_t>> keys;
  for (const Side side : both_sides) {
    const auto& own = side == Side::left ? options.left_on : options.right_on;
    for (const std::string& name : options.on.empty() ? own : options.on) {
      keys[side].push_back(schemas[side]->position(name, roles[side]));
    }
  }
  if (!keys.left.empty() || options.keyless) return keys;
  if (output == JoinOutput::table) {
    throw ValueError("name the join's keys with `on`, or with `left_on` and `right_on`");
  }
  const std::size_t count = schemas.left->fields.size();
  if (count != schemas.right->fields.size() || count == 0) {
    throw ValueError("cannot pair " + std::to_string(count) + " left key columns with " +
                     std::to_string(schemas.right->fields.size()) + " right ones");
  }
  return {first_columns(count), first_columns(count)};
}

void check_pair(const Field& left, Comparison op, const Field& right) {
  for (const Field* field : {&left, &right}) {
    check_key(*field);
    if (op != Comparison::eq && op != Comparison::ne) check_orderable(*field);
  }
  check_comparable(left, right);
}

bool is_key(const JoinSpec& spec, const BoundCondition& condition) {
  for (std::size_t k = 0; k < spec.keys.left.size(); ++k) {
    if (spec.keys.left[k] == condition.column.left && spec.keys.right[k] == condition.column.right)
      return condition.op == Comparison::eq;
  }
  return false;
}

/// Calls `visit` on each of the spec's references to a column of one side.
template <class F>
void for_each_column(JoinSpec& spec, Side side, F visit) {
  for (OutputColumn& output : spec.outputs) {
    if (auto& source = side == Side::left ? output.left : output.right) visit(*source);
  }
  std::ranges::for_each(spec.keys[side], visit);
  for (BoundCondition& condition : spec.conditions) visit(condition.column[side]);
}

}  // namespace

JoinSpec bind_join(const Schema& left, const Schema& right, const JoinOptions& options,
                   JoinOutput output) {
  JoinSpec spec{.kind = options.how,
                .keys = bind_keys({&left, &right}, options, output),
                .nulls_equal = options.nulls_equal,
                .ordered = options.order == Order::left};
  spec.may_partition = true;
  spec.may_split = planner::may_split(options.hints);
  for (std::size_t k = 0; k < spec.keys.left.size(); ++k) {
    check_pair(left.fields[spec.keys.left[k]], Comparison::eq, right.fields[spec.keys.right[k]]);
  }
  for (const auto& [left_name, op, right_name] : options.where) {
    const Sides<std::size_t> column{left.position(left_name, roles.left),
                                    right.position(right_name, roles.right)};
    check_pair(left.fields[column.left], op, right.fields[column.right]);
    spec.conditions.push_back({column, op});
  }
  if (output == JoinOutput::table) spec.outputs = output_columns(left, right, spec, options);
  return spec;
}

Schema output_schema(const JoinSpec& spec) {
  Schema schema;
  for (const OutputColumn& output : spec.outputs) schema.fields.push_back(output.field);
  return schema;
}

std::vector<std::size_t> drop_unused_columns(JoinSpec& spec, Side side) {
  std::vector<std::size_t> used;
  for_each_column(spec, side, [&](std::size_t column) { used.push_back(column); });
  std::ranges::sort(used);
  used.erase(std::unique(used.begin(), used.end()), used.end());
  for_each_column(spec, side, [&](std::size_t& column) {
    column = static_cast<std::size_t>(std::ranges::lower_bound(used, column) - used.begin());
  });
  return used;
}

void promote_equalities(JoinSpec& spec) {
  std::erase_if(spec.conditions, [&](const BoundCondition& condition) {
    if (condition.op != Comparison::eq) return false;
    if (spec.nulls_equal && is_key(spec, condition)) return false;
    for (const Side side : both_sides) spec.keys[side].push_back(condition.column[side]);
    return !spec.nulls_equal;
  });
}

std::string describe_keys(const JoinJob& job) {
  const auto name = [&](Side side, std::size_t column) {
    return job.tables[side].schema.fields[column].name;
  };
  std::string text;
  const auto add = [&](std::size_t left, Comparison op, std::size_t right) {
    text += text.empty() ? "on " : " and ";
    text +=
        name(Side::left, left) + ' ' + std::string(to_string(op)) + ' ' + name(Side::right, right);
  };
  for (std::size_t k = 0; k < job.spec.keys.left.size(); ++k) {
    add(job.spec.keys.left[k], Comparison::eq, job.spec.keys.right[k]);
  }
  for (const BoundCondition& condition : job.spec.conditions) {
    if (!is_key(job.spec, condition))
      add(condition.column.left, condition.op, condition.column.right);
  }
  return text;
}

JoinJob JoinJob::of(JoinSpec spec, const Table& left, const Table& right) {
  Sides<Table> tables{left.select(drop_unused_columns(spec, Side::left)),
                      right.select(drop_unused_columns(spec, Side::right))};
  return {std::move(spec), std::move(tables)};
}

}  // namespace rabbet
