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

}  // namespace rabbet
