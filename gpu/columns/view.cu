#include <algorithm>
#include <memory>
#include <utility>

#include "core/domain.hpp"
#include "core/footprint.hpp"
#include "core/layout.hpp"
#include "core/types.hpp"
#include "gpu/columns/encoding.hpp"
#include "gpu/columns/transfer.hpp"
#include "gpu/columns/view.cuh"
#include "gpu/process.hpp"
#include "gpu/reduce.cuh"

namespace rabbet::gpu {
namespace {

Storage storage_of(const Type& type) {
  switch (type.layout) {
    case Layout::null: return Storage::nothing;
    case Layout::bits: return Storage::bits;
    case Layout::bytes: return Storage::offset_text;
    case Layout::view: return Storage::view_text;
    default: break;
  }
  if (type.id == TypeId::fixed_binary) return Storage::fixed_text;
  if (is_floating(type)) return Storage::real;
  if (type.width > 8) return Storage::wide;
  return is_unsigned_integer(type) ? Storage::unsigned_integer : Storage::signed_integer;
}

/// The type without extension names, which would keep a cast from decoding it.
TypePtr bare(const TypePtr& type) {
  auto copy = std::make_shared<Type>(*type);
  copy->extension.clear();
  for (Field& child : copy->children) child.type = bare(child.type);
  return copy;
}

void retype(Array& array, const TypePtr& type) {
  array.type = type;
  for (std::size_t i = 0; i < array.children.size(); ++i)
    retype(array.children[i], type->children[i].type);
}

/// Just the values that the rows of a host column have.
Column decoded(const Context& context, Column encoded) {
  const TypePtr type = bare(encoded.type);
  const Type& values = value_type(*type);
  const bool is_bytes = values.layout == Layout::bytes || values.layout == Layout::view;
  Column plain(is_bytes ? make_type(is_text(values) ? "U" : "Z") : std::make_shared<Type>(values),
               {});
  for (Array& chunk : encoded.chunks) {
    retype(chunk, type);
    plain.chunks.push_back(host_operators().cast(context, chunk, plain.type));
  }
  return plain;
}

void check_offsets(const Context& context, BuffersView texts, const Array& array) {
  const int width = array.type->width;
  const auto is_bad = [=] RABBET_DEVICE(std::size_t row) {
    const std::size_t at = texts.offset + row;
    return texts.get_unsigned(width, at) > texts.get_unsigned(width, at + 1);
  };
  if (count_if(context, array.length, is_bad) == 0) return;
  throw ValueError("a string or binary array's offsets decrease");
}

void check_views(const Context& context, BuffersView views, const Array& array) {
  const auto list = make_copy<std::int64_t>(context.working, data_sizes(array));
  const std::int64_t* sizes = list.data();
  const std::size_t buffers = list.size();
  const auto is_bad = [=] RABBET_DEVICE(std::size_t row) {
    const auto view = views.get<BytesView>(views.offset + row);
    return views.valid(views.offset + row) && view.size > BytesView::most_inline &&
           (view.buffer >= buffers || std::int64_t{view.offset} + view.size > sizes[view.buffer]);
  };
  if (count_if(context, array.length, is_bad) == 0) return;
  throw ValueError("a string or binary view points outside its array's buffers");
}

BuffersView view_buffers(const Context& context, const Array& array, std::vector<Owner>& owners) {
  const Layout layout = array.type->layout;
  if (layout == Layout::null) return {};
  owners.push_back(array.owner);
  BuffersView view{array.buffers[0], array.buffers[1], nullptr, array.offset};
  if (layout == Layout::dictionary)
    check_codes(context, array, std::min(array.children[0].length, code_capacity(*array.type)));
  if (layout == Layout::bytes) {
    check_offsets(context, view, array);
    view.data = array.buffers[2];
  }
  if (layout == Layout::view) {
    check_views(context, view, array);
    const auto list = make_copy<const void*>(context.working, std::span(array.buffers).subspan(2));
    owners.push_back(list.owner());
    view.data = list.data();
  }
  return view;
}

std::vector<ChunkView> view_chunks(const Context& context, const Column& column,
                                   DeviceColumn& out) {
  std::vector<ChunkView> views;
  const Array* previous = nullptr;
  for (const Array& chunk : column.chunks) {
    const bool coded = !chunk.children.empty();
    const Array& values = coded ? chunk.children[0] : chunk;
    const bool repeats = previous != nullptr && same_array(*previous, values);
    views.push_back({out.rows, coded ? view_buffers(context, chunk, out.owners) : BuffersView{},
                     repeats ? views.back().values : view_buffers(context, values, out.owners)});
    previous = &values;
    out.rows += chunk.length;
    out.may_have_nulls |= may_have_nulls(chunk);
  }
  return views;
}

DeviceColumn view_through_encoding(const Context& context, const Column& column) {
  const Encoding encoding(context, column);
  const Buffer<RowId> rows = encoding.find(context, Selection::run(0, column.rows()));
  DeviceColumn result = device_column(context, encoding.values());
  if (result.view.value_rows != nullptr) translate(rows, result.view.value_rows);
  result.view.value_rows = rows.data();
  result.owners.push_back(rows.owner());
  result.rows = rows.size();
  result.may_have_nulls = std::ranges::any_of(column.chunks, may_have_nulls);
  return result;
}

}  // namespace

bool drags_unused_bytes(const Column& column) {
  const Layout layout = column.type->layout;
  if (layout != Layout::dictionary && layout != Layout::view) return false;
  if (column.chunks.size() != 1 || column.chunks[0].location == Location::device) return false;
  const Array& array = column.chunks[0];
  std::size_t carried = layout == Layout::view ? 0 : footprint(array.children[0]);
  if (layout == Layout::view) {
    for (const std::int64_t size : data_sizes(array)) carried += static_cast<std::size_t>(size);
  }
  return carried > 4 * footprint(array) + (std::size_t{1} << 20);
}

void check_codes(const Context& context, const Array& array, std::size_t size) {
  const BuffersView codes{array.buffers[0], array.buffers[1], nullptr, array.offset};
  const int width = array.type->width;
  const auto is_bad = [=] RABBET_DEVICE(std::size_t row) {
    const std::size_t at = codes.offset + row;
    return codes.valid(at) && codes.get_unsigned(width, at) >= size;
  };
  if (count_if(context, array.length, is_bad) > 0) throw_bad_code(size);
}

DeviceColumn device_column(const Context& outer, Column column) {
  const Context context = outer.intermediate();
  std::erase_if(column.chunks, [](const Array& chunk) { return chunk.length == 0; });
  const bool is_dictionary = column.type->layout == Layout::dictionary;
  const Type& values = is_dictionary ? *column.type->children[0].type : *column.type;
  if (drags_unused_bytes(column)) return device_column(context, decoded(context, column));
  if (is_coded(values)) return view_through_encoding(context, column);
  DeviceColumn result;
  ColumnView& view = result.view;
  view.storage = storage_of(values);
  view.width = values.width;
  view.code_width = is_dictionary ? column.type->width : 0;
  view.domain = domain_of(values);
  const std::vector<ChunkView> chunks = view_chunks(
      context, transferred(context, column, Location::device, Audience::kernels), result);
  view.chunk_count = chunks.size();
  if (chunks.size() == 1) view.only = chunks[0];
  if (chunks.size() > 1) {
    const auto list = make_copy<ChunkView>(context.working, chunks);
    result.owners.push_back(list.owner());
    view.chunks = list.data();
  }
  return result;
}

}  // namespace rabbet::gpu
