#include "rabbet/table.hpp"

#include <algorithm>
#include <cassert>

#include "core/layout.hpp"
#include "core/text.hpp"
#include "rabbet/error.hpp"

namespace rabbet {
namespace {

template <class T>
std::vector<T> pick(const std::vector<T>& items, std::span<const std::size_t> positions) {
  std::vector<T> picked;
  picked.reserve(positions.size());
  for (const std::size_t position : positions) picked.push_back(items.at(position));
  return picked;
}

void check_slice(std::size_t first, std::size_t count, std::size_t rows) {
  if (first <= rows && count <= rows - first) return;
  throw ValueError("cannot take " + format_count(count) + " rows from row " + format_count(first) +
                   " of " + format_count(rows));
}

void disown(Array& array) {
  array.owner.reset();
  for (Array& child : array.children) disown(child);
}

std::string list_names(const std::vector<Field>& fields) {
  constexpr std::size_t most = 20;
  if (fields.empty()) return "it has no columns";
  std::string names = "it has ";
  for (std::size_t i = 0; i < std::min(most, fields.size()); ++i) {
    names += (i == 0 ? "" : ", ") + quote(fields[i].name);
  }
  if (fields.size() > most) names += " and " + format_count(fields.size() - most) + " more";
  return names;
}

void check_columns(const std::vector<std::pair<std::string, Column>>& columns, std::size_t rows) {
  for (const auto& [name, column] : columns) {
    if (column.rows() != rows) {
      throw ValueError("column " + quote(name) + " has " + format_count(column.rows()) +
                       " rows, but " + quote(columns[0].first) + " has " + format_count(rows));
    }
    for (const Array& chunk : column.chunks) {
      if (same_type(*chunk.type, *column.type)) continue;
      throw TypeError("column " + quote(name) + " (" + to_string(*column.type) +
                      ") has a chunk of type " + to_string(*chunk.type));
    }
  }
}

}  // namespace

std::string_view Array::bytes(std::size_t row) const {
  require_host(*this);
  if (type->layout == Layout::bytes) {
    const std::size_t begin = offset_at(*this, row);
    return {static_cast<const char*>(buffers[2]) + begin, offset_at(*this, row + 1) - begin};
  }
  const auto width = static_cast<std::size_t>(type->width);
  const char* slot = static_cast<const char*>(buffers[1]) + (offset + row) * width;
  if (type->layout == Layout::fixed) return {slot, width};
  assert(type->layout == Layout::view);
  if (buffers[0] && !get_bit(buffers[0], offset + row)) return {};  // The view may be garbage.
  const auto view = load<BytesView>(slot);
  if (view.size <= BytesView::most_inline) return {slot + sizeof view.size, view.size};
  return {static_cast<const char*>(buffers[2 + view.buffer]) + view.offset, view.size};
}

bool Array::is_null(std::size_t row) const {
  require_host(*this);
  switch (type->layout) {
    case Layout::null: return true;
    case Layout::run_end: return children[1].is_null(run_at(*this, row));
    case Layout::sparse_union:
    case Layout::dense_union: {
      const UnionSlot slot = union_slot(*this, row);
      return children[slot.child].is_null(slot.row);
    }
    default:
      if (buffers[0] && !get_bit(buffers[0], offset + row)) return true;
      return type->layout == Layout::dictionary && children[0].is_null(code_at(*this, row));
  }
}

Array Array::slice(std::size_t first, std::size_t count) const {
  check_slice(first, count, length);
  return {type, count, offset + first, buffers, children, owner, location};
}

Batch Batch::slice(std::size_t first, std::size_t count) const {
  check_slice(first, count, rows);
  Batch part{count, {}};
  part.columns.reserve(columns.size());
  for (const Array& column : columns) part.columns.push_back(column.slice(first, count));
  return part;
}

Batch Batch::select(std::span<const std::size_t> positions) const {
  return {rows, pick(columns, positions)};
}

std::size_t Column::rows() const {
  std::size_t total = 0;
  for (const Array& chunk : chunks) total += chunk.length;
  return total;
}

std::size_t Schema::position(std::string_view name, std::string_view role) const {
  const auto named = [&](const Field& field) { return field.name == name; };
  const auto found = std::find_if(fields.begin(), fields.end(), named);
  if (found == fields.end()) {
    throw KeyError(std::string(role) + " has no column " + quote(name) + "; " + list_names(fields));
  }
  if (std::any_of(found + 1, fields.end(), named)) {
    throw ValueError(std::string(role) + " has several columns named " + quote(name));
  }
  return static_cast<std::size_t>(found - fields.begin());
}

Schema Schema::select(std::span<const std::size_t> positions) const {
  return {pick(fields, positions)};
}

Table Table::of(const std::vector<std::pair<std::string, Column>>& columns) {
  Table table;
  if (columns.empty()) return table;
  std::size_t remaining = columns[0].second.rows();
  check_columns(columns, remaining);
  table.schema.fields.reserve(columns.size());
  for (const auto& [name, column] : columns) table.schema.fields.push_back({name, column.type});

  struct Cursor {
    const Array* chunk;
    std::size_t row;
  };
  std::vector<Cursor> cursors;
  for (const auto& [name, column] : columns) {
    if (column.chunks.empty()) return table;
    cursors.push_back({column.chunks.data(), 0});
  }
  // An empty table gets a batch too, which keeps its dictionaries.
  do {
    Batch& batch = table.batches.emplace_back(Batch{remaining, {}});
    for (Cursor& at : cursors) {
      while (remaining > 0 && at.row == at.chunk->length) at = {at.chunk + 1, 0};
      batch.rows = std::min(batch.rows, at.chunk->length - at.row);
    }
    batch.columns.reserve(cursors.size());
    for (Cursor& at : cursors) {
      batch.columns.push_back(at.chunk->slice(at.row, batch.rows));
      at.row += batch.rows;
    }
    remaining -= batch.rows;
  } while (remaining > 0);
  return table;
}

std::size_t Table::rows() const {
  std::size_t total = 0;
  for (const Batch& batch : batches) total += batch.rows;
  return total;
}

Column column_of(const Schema& schema, std::span<const Batch> batches, std::size_t position) {
  Column column(schema.fields.at(position).type, {});
  column.chunks.reserve(batches.size());
  for (const Batch& batch : batches) column.chunks.push_back(batch.columns[position]);
  return column;
}

Column Table::column(std::size_t position) const { return column_of(schema, batches, position); }

Table Table::select(std::span<const std::size_t> positions) const {
  Table table{schema.select(positions), {}};
  table.batches.reserve(batches.size());
  for (const Batch& batch : batches) table.batches.push_back(batch.select(positions));
  return table;
}

Table Table::slice(std::size_t first, std::size_t count) const {
  check_slice(first, count, rows());
  Table table{schema, {}};
  for (auto batch = batches.begin(); count > 0; ++batch) {
    const std::size_t skipped = std::min(first, batch->rows);
    const std::size_t taken = std::min(count, batch->rows - skipped);
    if (taken > 0) table.batches.push_back(batch->slice(skipped, taken));
    first -= skipped;
    count -= taken;
  }
  return table;
}

Table Table::borrowed() const {
  Table table = *this;
  for (Batch& batch : table.batches) {
    for (Array& column : batch.columns) disown(column);
  }
  return table;
}

void check_batch(const Schema& schema, const Batch& batch) {
  if (batch.columns.size() != schema.fields.size()) {
    throw ValueError("a batch has " + std::to_string(batch.columns.size()) +
                     " columns, but its stream has " + std::to_string(schema.fields.size()));
  }
  for (std::size_t c = 0; c < batch.columns.size(); ++c) {
    const Field& field = schema.fields[c];
    if (batch.columns[c].length != batch.rows) {
      throw ValueError("column " + quote(field.name) + " is not as long as its batch");
    }
    if (!same_type(*batch.columns[c].type, *field.type)) {
      throw TypeError("column " + quote(field.name) + " (" + to_string(*field.type) +
                      ") has a batch of type " + to_string(*batch.columns[c].type));
    }
  }
}

BatchStream BatchStream::of(Table table) {
  auto next = [batches = std::move(table.batches), at = std::size_t{0}]() mutable {
    return at < batches.size() ? std::optional(std::move(batches[at++])) : std::nullopt;
  };
  return {std::move(table.schema), std::move(next)};
}

Table BatchStream::collect() {
  Table table{schema, {}};
  while (auto batch = next()) table.batches.push_back(std::move(*batch));
  return table;
}

}  // namespace rabbet
