#include <memory>
#include <utility>

#include "core/domain.hpp"
#include "core/location.hpp"
#include "gpu/columns/encoding.hpp"
#include "gpu/columns/transfer.hpp"
#include "gpu/memory.hpp"
#include "gpu/rows.hpp"
#include "gpu/tables/equal_values.hpp"
#include "gpu/tables/key_map.cuh"

namespace rabbet::gpu {
namespace {

std::unique_ptr<KeyMap> map_values(const Context& context, DeviceColumn values) {
  const auto keys = std::make_shared<const KeyColumns>(std::move(values));
  return make_coded_map(context, keys, KeyCodec(context, *keys, false, false),
                        {Strategy::hash, TableContent::marks, keys->rows});
}

/// Each value of an encoded column is looked up once.
Buffer<RowId> find_values(const Context& context, const KeyMap& map, const Column& column) {
  if (is_coded(*column.type) && !drags_unused_bytes(column)) {
    const Encoding encoding(context, column);
    auto rows = encoding.find(context, Selection::run(0, column.rows()));
    translate(rows, find_values(context, map, encoding.values()).data());
    return rows;
  }
  auto rows = make<RowId>(context.working, column.rows());
  for (std::size_t at = 0; const Array& chunk : column.chunks) {
    if (chunk.length == 0) continue;
    const Batch batch{chunk.length, {chunk}};
    write_rows(Selection::list(map.find(context, {batch, true, false})), 0,
               rows.slice(at, chunk.length));
    at += chunk.length;
  }
  return rows;
}

}  // namespace

Buffer<RowId> first_equal_rows(const Context& context, const Column& column) {
  DeviceColumn values = device_column(context, column);
  if (values.rows == 0) return {};
  // As keys, the two zeros would be one value, and so would all NaNs.
  if (values.view.storage == Storage::real) {
    values.view.storage = Storage::signed_integer;
    values.view.domain = domain_of(*type_of<std::int64_t>());
  }
  Buffer<RowId> firsts = map_values(context, values)->take_first_rows();
  if (firsts.empty()) firsts = row_numbers(context, values.rows);
  const ColumnView view = values.view;
  RowId* out = firsts.data();
  for_each(values.rows, [=] RABBET_DEVICE(std::size_t row) {
    if (view.slot(row).is_null()) out[row] = no_row;
  });
  return firsts;
}

// A value's first row in the dictionaries is its rank.
Column dictionary_ranks(const Context& context, const Column& column, const Column& order) {
  const Context inner = context.intermediate();
  const auto map = map_values(inner, device_column(inner, addressable_dictionaries(order).values));
  const Array ranks = integer_array(inner, type_of<RowId>(), find_values(inner, *map, column));
  return is_on_device(column) ? ranks : transferred(inner, ranks, Location::host);
}

}  // namespace rabbet::gpu
