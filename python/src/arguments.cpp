#include "arguments.hpp"

#include <nanobind/stl/string.h>

#include <cctype>
#include <charconv>
#include <cmath>

#include "rabbet/error.hpp"

namespace rabbet::python {
namespace {

std::string complaint(nb::handle value, std::string_view name, std::string_view expected) {
  constexpr std::size_t longest = 60;
  std::string shown = nb::repr(value).c_str();
  if (shown.size() > longest) shown = std::string("a ") + nb::inst_name(value).c_str();
  return std::string(name) + " must be " + std::string(expected) + ", not " + shown;
}

/// The bytes in a unit such as "B", "kB" or "GiB", whatever its case.
std::optional<double> unit_bytes(std::string_view text) {
  std::string unit;
  for (const unsigned char letter : text) {
    if (letter != ' ') unit += static_cast<char>(std::tolower(letter));
  }
  if (unit.empty() || unit == "b") return 1;
  const std::size_t prefix = std::string_view("kmgt").find(unit[0]);
  if (prefix == std::string_view::npos) return std::nullopt;
  unit.erase(0, 1);
  if (unit.empty() || unit == "b") return std::pow(1000, prefix + 1);
  if (unit == "i" || unit == "ib") return std::pow(1024, prefix + 1);
  return std::nullopt;
}

}  // namespace

void refuse(nb::handle value, std::string_view name, std::string_view expected) {
  throw TypeError(complaint(value, name, expected));
}

std::string as_text(nb::handle value, std::string_view name) {
  std::string text;
  if (!nb::try_cast(value, text)) refuse(value, name, "text");
  return text;
}

bool as_flag(nb::handle value, std::string_view name) {
  // NumPy's boolean is called "bool" too, and before 2.0 "bool_".
  const std::string kind = nb::inst_name(value).c_str();
  if (kind != "bool" && kind != "bool_") refuse(value, name, "True or False");
  return PyObject_IsTrue(value.ptr()) == 1;
}

std::size_t as_count(nb::handle value, std::string_view name, std::size_t least) {
  if (!PyIndex_Check(value.ptr()) || nb::isinstance<nb::bool_>(value)) {
    refuse(value, name, "an integer");
  }
  std::size_t count = 0;
  if (!nb::try_cast(value, count) || count < least) {
    throw ValueError(complaint(value, name, "from " + std::to_string(least) + " to 2^64 - 1"));
  }
  return count;
}

std::size_t as_bytes(nb::handle value, std::string_view name) {
  constexpr std::string_view expected = "a number of bytes, or text such as '2GiB'";
  if (PyIndex_Check(value.ptr())) return as_count(value, name, 1);
  if (!nb::isinstance<nb::str>(value)) refuse(value, name, expected);
  const std::string text = as_text(value, name);
  double number = 0;
  const char* unit = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
  const double bytes = number * unit_bytes(unit).value_or(0);
  if (bytes >= 1 && bytes < 0x1p64) return static_cast<std::size_t>(bytes);
  throw ValueError(complaint(value, name, expected));
}

std::shared_ptr<PyObject> share(nb::handle object) {
  return {object.inc_ref().ptr(), [](PyObject* shared) {
            if (!nb::is_alive()) return;
            const GilHeld gil;
            Py_DECREF(shared);
          }};
}

}  // namespace rabbet::python
