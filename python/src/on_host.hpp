#pragma once

// For exports that only the host can read.

#include <utility>

#include "rabbet/device.hpp"

namespace rabbet::python {

inline Table on_host(Table table) { return copy_to(Location::host, std::move(table)); }

inline Column on_host(Column column) {
  for (Array& chunk : column.chunks) chunk = copy_to(Location::host, std::move(chunk));
  return column;
}

}  // namespace rabbet::python
