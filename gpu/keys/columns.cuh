#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "gpu/columns/view.cuh"
#include "kernels/hash.hpp"

namespace rabbet::gpu {

/// Key columns on the device. There may be none.
struct KeyColumns {
  std::size_t rows = 0;
  std::vector<DeviceColumn> columns;

  KeyColumns(const Context& context, const Table& keys) : rows(keys.rows()) {
    for (std::size_t c = 0; c < keys.schema.fields.size(); ++c) {
      columns.push_back(device_column(context, keys.column(c)));
    }
  }

  KeyColumns(const Context& context, const Batch& keys) : rows(keys.rows) {
    for (const Array& array : keys.columns) columns.push_back(device_column(context, array));
  }

  explicit KeyColumns(DeviceColumn only) : rows(only.rows), columns{std::move(only)} {}

  std::vector<Domain> domains() const {
    std::vector<Domain> list;
    for (const DeviceColumn& column : columns) list.push_back(column.view.domain);
    return list;
  }
};

/// Extends a hash by a value, NULL being one.
RABBET_HOST_DEVICE std::uint64_t hash_value(std::uint64_t hash, Domain domain, const Value& value) {
  if (value.status != exact) return mix(~hash);
  if (domain.kind == Domain::Kind::text) return hash_text(hash, value.text);
  for (int w = 0; w < most_words; ++w) {
    if (w < domain.words) hash = hash_word(hash, static_cast<std::uint64_t>(value.words[w]));
  }
  return hash;
}

}  // namespace rabbet::gpu
