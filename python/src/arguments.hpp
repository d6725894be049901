#pragma once

// Users' arguments as C++ values. Each function throws an error that names the argument.

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "module.hpp"
#include "rabbet/options.hpp"

namespace rabbet::python {

/// Throws a `TypeError` such as "threads must be an integer, not 'two'".
[[noreturn]] void refuse(nb::handle value, std::string_view name, std::string_view expected);

std::string as_text(nb::handle value, std::string_view name);
bool as_flag(nb::handle value, std::string_view name);
/// An integer of at least `least`.
std::size_t as_count(nb::handle value, std::string_view name, std::size_t least = 0);
/// An integer, or text such as "2GiB" or "1.5 GB".
std::size_t as_bytes(nb::handle value, std::string_view name);

template <class Enum>
Enum as_choice(nb::handle value, std::string_view name) {
  return parse<Enum>(as_text(value, name));
}

/// The `threads` of the operation that this thread last began, which its conversions keep to as
/// well.
std::size_t call_threads();

/// A Python object that any thread may copy and drop without the GIL, as callbacks need.
std::shared_ptr<PyObject> share(nb::handle object);

}  // namespace rabbet::python
