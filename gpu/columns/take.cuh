#pragma once

// Copies chosen rows of a flat column into a new device array, charged to `context.results`.

#include "core/selection.hpp"
#include "gpu/columns/bitmap.cuh"
#include "gpu/columns/view.cuh"

namespace rabbet::gpu {

/// Empty if none of the rows can be NULL.
Bitmap take_validity(const Context& context, const DeviceColumn& column, const Selection& rows);

/// `type` has the column's own layout, or for texts any layout but the fixed one.
Array take_flat(const Context& context, const DeviceColumn& column, const Selection& rows,
                const TypePtr& type);

}  // namespace rabbet::gpu
