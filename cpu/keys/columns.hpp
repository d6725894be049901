#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "cpu/keys/reader.hpp"
#include "rabbet/table.hpp"

namespace rabbet::cpu {

inline std::vector<Column> columns_of(const Table& table) {
  std::vector<Column> columns;
  columns.reserve(table.schema.fields.size());
  for (std::size_t c = 0; c < table.schema.fields.size(); ++c) columns.push_back(table.column(c));
  return columns;
}

/// Every column of a table, ready to be read in its own domain. It keeps the columns alive.
struct KeyColumns {
  std::size_t rows;
  std::vector<Column> columns;
  std::vector<ColumnReader> readers;  ///< Views of `columns`.

  KeyColumns(std::size_t row_count, std::vector<Column> key_columns)
      : rows(row_count), columns(std::move(key_columns)) {
    readers.reserve(columns.size());
    for (const Column& column : columns) readers.emplace_back(column);
  }
  explicit KeyColumns(const Table& table) : KeyColumns(table.rows(), columns_of(table)) {}
  KeyColumns(const KeyColumns&) = delete;
  KeyColumns& operator=(const KeyColumns&) = delete;
};

/// Calls `use(first, count)` for each block of a range of rows.
template <class F>
void for_each_block(std::size_t first, std::size_t count, F use) {
  for (const std::size_t end = first + count; first < end; first += block_rows) {
    use(first, std::min(block_rows, end - first));
  }
}

}  // namespace rabbet::cpu
