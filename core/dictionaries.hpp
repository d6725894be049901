#pragma once

#include <cstddef>
#include <vector>

#include "rabbet/table.hpp"

namespace rabbet {

struct ChunkDictionaries {
  Column values;                    ///< Each array once, however many chunks have it.
  std::vector<std::size_t> starts;  ///< Of each chunk's dictionary in `values`.
};

/// Of a dictionary column. It reads no buffer, so they may lie on a device.
ChunkDictionaries dictionaries_of(const Column& column);

}  // namespace rabbet
