#pragma once

// Arrays from the C interface, checked in a time that does not grow with their rows.

#include "core/arrow/handle.hpp"
#include "rabbet/table.hpp"

namespace rabbet {

Array read_array(const Field& field, ArrowHandle<ArrowArray> source,
                 Location location = Location::host);

/// Reads a struct array of type `record`. Each column keeps only its own memory alive.
Batch read_batch(const Type& record, ArrowHandle<ArrowArray> source,
                 Location location = Location::host);

}  // namespace rabbet
