#pragma once

#include <memory>

#include "core/operators.hpp"

namespace rabbet::gpu {

/// `compact` is as in `Operators::compact_gather`. Only nested values are left to the host.
std::unique_ptr<ColumnGather> make_gather(const Context& context, Column column, bool compact);

/// An array of a dictionary type with these rows of `values`, whose dictionary has each row once
/// and no others. Spoils `rows`.
Array encode_rows(const Context& context, const TypePtr& type, const Buffer<RowId>& rows,
                  const ColumnGather& values);

}  // namespace rabbet::gpu
