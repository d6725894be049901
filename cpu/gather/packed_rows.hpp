#pragma once

// A scattered row costs a cache miss for each column, two for a text, and a search among chunks.
// Where each row is taken several times, it pays to copy the columns into rows first.

#include <memory>
#include <span>

#include "core/operators.hpp"

namespace rabbet::cpu {

/// As `Operators::row_gather`.
std::unique_ptr<RowGather> make_packed_rows(const Context& context, std::span<const Column> columns,
                                            const GatherForecast& forecast);

}  // namespace rabbet::cpu
