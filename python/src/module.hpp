#pragma once

#include <nanobind/nanobind.h>

#include <vector>

#include "gil.hpp"

namespace rabbet::python {

namespace nb = nanobind;

/// Lets other Python threads run during a bound function.
using WithoutGil = nb::call_guard<GilReleased>;

/// Adds a file's functions and classes to the module: `const Area area(bind_joins);`.
class Area {
 public:
  using Bind = void (*)(nb::module_&);

  explicit Area(Bind bind) { all().push_back(bind); }

  static std::vector<Bind>& all();
};

}  // namespace rabbet::python
