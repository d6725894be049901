#pragma once

// Fields to and from the C interface.

#include "rabbet/arrow_abi.hpp"
#include "rabbet/table.hpp"

namespace rabbet {

/// Leaves `schema` to its owner.
Field read_field(const ArrowSchema& schema);
void export_field(const Field& field, ArrowSchema* out);

/// A schema as the C interface has it: one struct field.
Field record_field(Schema schema);

}  // namespace rabbet
