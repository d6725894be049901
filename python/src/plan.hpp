#pragma once

#include "module.hpp"
#include "rabbet/plan.hpp"

namespace rabbet::python {

/// A `rabbet.Plan`.
nb::object to_python(const Plan& plan);

}  // namespace rabbet::python
