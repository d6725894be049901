#include <algorithm>
#include <utility>

#include "core/layout.hpp"
#include "core/types.hpp"
#include "gpu/columns/encoding.hpp"
#include "gpu/columns/take.cuh"
#include "gpu/columns/transfer.hpp"
#include "gpu/reduce.cuh"
#include "gpu/rows.hpp"

namespace rabbet::gpu {

/// Codes or run ends. Read as unsigned, a negative one is past every limit.
struct Indices {
  BuffersView array;
  int width;

  explicit Indices(const Array& of)
      : array{of.buffers[0], of.buffers[1], nullptr, of.offset}, width(of.type->width) {}

  RABBET_HOST_DEVICE std::uint64_t operator[](std::size_t i) const {
    return array.get_unsigned(width, array.offset + i);
  }
};

struct EncodedChunk {
  Indices indices;
  std::size_t start;   ///< Its first row in the column.
  std::size_t offset;  ///< Of that row among the run ends.
  std::size_t first_value, values;
};

namespace {

[[noreturn]] void throw_bad_runs() {
  throw ValueError("a run-end array has run ends that are out of order, or too few");
}

/// The runs of the first and the last row of a chunk that has rows.
std::vector<std::size_t> outer_runs(const Context& context, const Array& chunk) {
  const std::size_t last = chunk.length - 1, offset = chunk.offset;
  if (chunk.location == Location::host) return {run_at(chunk, 0), run_at(chunk, last)};
  const auto found = make<std::size_t>(context.working, 2);
  const Indices ends(chunk.children[0]);
  const std::size_t runs = chunk.children[0].length;
  std::size_t* out = found.data();
  for_each(2, [=] RABBET_DEVICE(std::size_t i) {
    out[i] = first_above(ends, 0, runs, offset + i * last);
  });
  return read_all(found);
}

/// A batch that is a slice would otherwise send, and check, every run of its array.
Array with_used_runs(const Context& context, Array chunk) {
  std::size_t first = 0, count = 0;
  if (chunk.length > 0) {
    const std::vector<std::size_t> runs = outer_runs(context, chunk);
    if (runs[1] < runs[0] || runs[1] >= chunk.children[0].length) throw_bad_runs();
    first = runs[0];
    count = runs[1] - first + 1;
  }
  for (Array& child : chunk.children) child = child.slice(first, count);
  return chunk;
}

void check_runs(const Context& context, const Array& array, std::size_t least_end) {
  const Indices ends(array);
  const std::size_t runs = array.length;
  const auto is_bad = [=] RABBET_DEVICE(std::size_t run) {
    return run + 1 < runs ? ends[run] >= ends[run + 1] : ends[run] < least_end;
  };
  if (count_if(context, runs, is_bad) > 0) throw_bad_runs();
}

}  // namespace

bool is_nested(const Type& type) { return value_type(type).layout > Layout::view; }

Column codes_of(Column column) {
  column.type = make_type(column.type->format);
  for (Array& chunk : column.chunks) {
    chunk.type = column.type;
    chunk.children.clear();
  }
  return column;
}

ChunkDictionaries addressable_dictionaries(const Column& column) {
  ChunkDictionaries found = dictionaries_of(column);
  if (found.values.rows() > max_rows && found.values.chunks.size() > 1)
    throw OverflowError("a column's dictionaries have too many values in all");
  return found;
}

Encoding::Encoding(const Context& outer, const Column& column)
    : type_(column.type),
      values_(type_->children.back().type, {}),
      indices_(type_->children[0].type, {}) {
  const Context context = outer.intermediate();
  const bool has_runs = type_->layout == Layout::run_end;
  std::vector<std::size_t> starts;
  if (has_runs) {
    for (std::size_t size = 0; const Array& chunk : column.chunks) {
      const Array used = with_used_runs(context, chunk);
      indices_.chunks.push_back(used.children[0]);
      values_.chunks.push_back(used.children[1]);
      starts.push_back(std::exchange(size, size + used.children[1].length));
    }
  } else {
    ChunkDictionaries dictionaries = addressable_dictionaries(column);
    indices_ = codes_of(column);
    values_ = std::move(dictionaries.values);
    starts = std::move(dictionaries.starts);
  }
  if (values_.rows() > max_rows) throw OverflowError("an encoded column has too many values");
  indices_ = transferred(context, std::move(indices_), Location::device);

  std::vector<EncodedChunk> chunks;
  std::vector<std::uint64_t> ends;
  for (std::size_t c = 0, rows = 0; c < column.chunks.size(); ++c) {
    const Array &chunk = column.chunks[c], &indices = indices_.chunks[c];
    const std::size_t values = has_runs ? indices.length : chunk.children[0].length;
    has_runs ? check_runs(context, indices, chunk.offset + chunk.length)
             : check_codes(context, indices, std::min(values, code_capacity(*type_)));
    chunks.push_back({Indices(indices), rows, chunk.offset, starts[c], values});
    ends.push_back(rows += chunk.length);
  }
  chunks_ = make_copy<EncodedChunk>(context.working, chunks);
  chunk_ends_ = make_copy<std::uint64_t>(context.working, ends);
}

Buffer<RowId> Encoding::find(const Context& context, const Selection& selection) const {
  auto found = make<RowId>(context.working, selection.size);
  const RowsView rows(selection);
  const EncodedChunk* chunks = chunks_.data();
  const std::uint64_t* ends = chunk_ends_.data();
  const std::size_t count = chunks_.size();
  const bool has_runs = type_->layout == Layout::run_end;
  RowId* out = found.data();
  for_each(selection.size, [=] RABBET_DEVICE(std::size_t i) {
    const RowId row = rows[i];
    RowId value = no_row;
    if (row != no_row) {
      const EncodedChunk chunk = chunks[first_above(ends, 0, count, row)];
      const Indices& indices = chunk.indices;
      const std::size_t at = row - chunk.start;
      if (has_runs) {
        value = static_cast<RowId>(chunk.first_value +
                                   first_above(indices, 0, chunk.values, chunk.offset + at));
      } else if (indices.array.valid(indices.array.offset + at)) {
        value = static_cast<RowId>(chunk.first_value + indices[at]);
      }
    }
    out[i] = value;
  });
  return found;
}

void translate(const Buffer<RowId>& list, const RowId* table) {
  RowId* rows = list.data();
  for_each(list.size(), [=] RABBET_DEVICE(std::size_t i) {
    if (rows[i] != no_row) rows[i] = table[rows[i]];
  });
}

Selection renumber(const Context& context, const Buffer<RowId>& list) {
  if (list.empty()) return {};
  const Selection all = Selection::list(list);
  Selection used = unite_rows(context, {&all, 1});
  if (read_one(used.rows.end() - 1) == no_row) used = used.slice(0, used.size - 1);
  const RowId* sorted = used.rows.data();
  const std::size_t size = used.size;
  RowId* rows = list.data();
  for_each(list.size(), [=] RABBET_DEVICE(std::size_t i) {
    if (rows[i] != no_row) rows[i] = static_cast<RowId>(first_above(sorted, 0, size, rows[i]) - 1);
  });
  return used;
}

Array integer_array(const Context& context, const TypePtr& type, const Buffer<RowId>& list) {
  const int width = type->width;
  const auto values =
      allocate_device(context.results, list.size() * static_cast<std::size_t>(width));
  const RowId* rows = list.data();
  std::byte* out = values.data();
  const auto is_present = [=] RABBET_DEVICE(std::size_t i) { return rows[i] != no_row; };
  const auto store_or_miss = [=] RABBET_DEVICE(std::size_t i) {
    const bool missing = rows[i] == no_row;
    store_integer(missing ? 0 : rows[i], width, out, i);
    return missing;
  };
  const bool any_null = count_if(context, list.size(), store_or_miss) > 0;
  return device_array(type, list.size(),
                      any_null ? make_bitmap(context.results, list.size(), is_present) : Bitmap(),
                      values);
}

RunEnds run_ends_of(const Context& context, const Type& type, const Buffer<RowId>& list) {
  const TypePtr& end_type = type.children[0].type;
  const std::size_t size = list.size();
  check_fits(type, size, largest_signed(end_type->width));
  const Mask mask = make<std::uint8_t>(context.working, size);
  const RowId* rows = list.data();
  std::uint8_t* is_last = mask.data();
  for_each(size, [=] RABBET_DEVICE(std::size_t i) {
    is_last[i] = i + 1 == size || rows[i] != rows[i + 1] ? 1 : 0;
  });
  const Selection lasts = select_mask(context, mask, true);
  const auto ends = make<RowId>(context.working, lasts.size);
  write_rows(lasts, 1, ends);
  return {integer_array(context, end_type, ends), lasts};
}

Array run_end_array(TypePtr type, std::size_t length, Array ends, Array values) {
  const Location location = ends.location;
  return {std::move(type), length,  0, {}, {std::move(ends), std::move(values)},
          own_all({}),     location};
}

}  // namespace rabbet::gpu
