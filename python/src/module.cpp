#include "module.hpp"

#include <cstring>
#include <exception>
#include <new>

#include "rabbet/error.hpp"

namespace rabbet::python {
namespace {

void set_error(const char* name, const char* message) {
  const nb::object type = nb::module_::import_("rabbet._errors").attr(name);
  // A message may quote a key, which need not be valid text.
  const auto size = static_cast<Py_ssize_t>(std::strlen(message));
  const nb::object text = nb::steal(PyUnicode_DecodeUTF8(message, size, "backslashreplace"));
  PyErr_SetObject(type.ptr(), text.ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const ValueError& error) {
    set_error("ValueError", error.what());
  } catch (const KeyError& error) {
    set_error("KeyError", error.what());
  } catch (const TypeError& error) {
    set_error("TypeError", error.what());
  } catch (const OverflowError& error) {
    set_error("OverflowError", error.what());
  } catch (const MemoryError& error) {
    set_error("MemoryError", error.what());
  } catch (const IoError& error) {
    set_error("OSError", error.what());
  } catch (const Cancelled& error) {
    set_error("Cancelled", error.what());
  } catch (const Error& error) {
    set_error("Error", error.what());
  } catch (const std::bad_alloc&) {
    set_error("MemoryError", "out of memory");
  }
}

}  // namespace

std::vector<Area::Bind>& Area::all() {
  static std::vector<Bind> areas;
  return areas;
}

}  // namespace rabbet::python

NB_MODULE(_core, module) {
  // Daemon threads and tracebacks may rightly hold tables when the interpreter exits.
  nanobind::set_leak_warnings(false);
  nanobind::register_exception_translator(rabbet::python::translate);
  for (const auto bind : rabbet::python::Area::all()) bind(module);
}
