#include "exec/ordering.hpp"

namespace rabbet {
namespace {

/// The values of a run-end column's runs.
Column run_values(const Column& column) {
  Column values(column.type->children.back().type, {});
  for (const Array& chunk : column.chunks) values.chunks.push_back(chunk.children.back());
  return values;
}

}  // namespace

bool has_own_order(const Type& type) {
  if (type.id == TypeId::run_end) return has_own_order(*type.children.back().type);
  return type.id == TypeId::dictionary && type.ordered;
}

Column in_order_of(const Engine& engine, const Column& column, const Column& order) {
  if (!has_own_order(*order.type)) return column;
  if (order.type->id == TypeId::run_end) return in_order_of(engine, column, run_values(order));
  return engine.ops.dictionary_ranks(engine.context.intermediate(), column, order);
}

Column ranks_in(const Engine& engine, const Column& column, const Column& order) {
  const auto nulls = [&](const Column& of) {
    return engine.ops.count(engine.context, engine.ops.nulls(engine.context, of));
  };
  Column ranks = in_order_of(engine, column, order);
  if (has_own_order(*order.type) && nulls(ranks) > nulls(column)) {
    throw ValueError(
        "one side is an ordered dictionary, and the other has a value that is not in it; add "
        "the value to the dictionary, or cast it to its values' type");
  }
  return ranks;
}

std::optional<Side> ordering_side(const Type& left, Comparison op, const Type& right) {
  if (op == Comparison::eq || op == Comparison::ne) return std::nullopt;
  if (has_own_order(left)) return Side::left;
  return has_own_order(right) ? std::optional(Side::right) : std::nullopt;
}

Sides<Column> in_common_order(const Engine& engine, Sides<Column> columns, Comparison op) {
  const auto side = ordering_side(*columns.left.type, op, *columns.right.type);
  if (!side || columns.left.rows() == 0 || columns.right.rows() == 0) return columns;
  return {ranks_in(engine, columns.left, columns[*side]),
          ranks_in(engine, columns.right, columns[*side])};
}

}  // namespace rabbet
