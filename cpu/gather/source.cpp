#include "cpu/gather/source.hpp"

#include <algorithm>
#include <cassert>

#include "core/layout.hpp"

namespace rabbet::cpu {

Source::Source(Column column) : column_(std::move(column)), rows_(column_.rows()) {
  for (const Array& chunk : chunks()) has_validity_ |= validity_of(chunk) != nullptr;
  if (chunks().size() > 1) locator_.emplace(chunks());
}

Ranges Source::ranges_of(const Context& context, const Selection& rows) const {
  Ranges ranges(context, rows.is_run() || rows_ == 0 ? 1 : rows.size);
  if (rows_ == 0) {
    ranges.add_missing(rows.size);
  } else if (rows.is_run()) {
    assert(rows.first + rows.size <= rows_);
    while (ranges.rows() < rows.size) {
      const auto [chunk, row] = locate(rows.first + ranges.rows());
      ranges.add(chunk, row, std::min(rows.size - ranges.rows(), (*this)[chunk].length - row));
    }
  } else {
    for (std::size_t i = 0; i < rows.size; ++i) {
      const auto [chunk, row] = locate(readable(rows.rows[i]));
      ranges.add(rows.rows[i] == no_row ? no_chunk : chunk, row, 1);
    }
  }
  return ranges;
}

Column Source::child(std::size_t position) const {
  Column column(type()->children[position].type, {});
  column.chunks.reserve(chunks().size());
  for (const Array& chunk : chunks()) column.chunks.push_back(chunk.children[position]);
  return column;
}

Column Source::aligned_child(std::size_t position) const {
  Column column = child(position);
  for (std::size_t chunk = 0; chunk < chunks().size(); ++chunk) {
    column.chunks[chunk].offset += (*this)[chunk].offset;
    column.chunks[chunk].length = (*this)[chunk].length;
  }
  return column;
}

}  // namespace rabbet::cpu
