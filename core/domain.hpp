#pragma once

#include "kernels/domain.hpp"
#include "rabbet/type.hpp"

namespace rabbet {

/// The domain that holds exactly the values of a key type.
Domain domain_of(const Type& type);

}  // namespace rabbet
