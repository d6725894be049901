#pragma once

// Arrow's PyCapsule interface.

#include <string>

#include "module.hpp"
#include "rabbet/arrow_device_abi.hpp"
#include "rabbet/error.hpp"

namespace rabbet::python {

inline const char* capsule_name(const ArrowSchema* /*kind*/) { return "arrow_schema"; }
inline const char* capsule_name(const ArrowArray* /*kind*/) { return "arrow_array"; }
inline const char* capsule_name(const ArrowArrayStream* /*kind*/) { return "arrow_array_stream"; }
inline const char* capsule_name(const ArrowDeviceArray* /*kind*/) { return "arrow_device_array"; }
inline const char* capsule_name(const ArrowDeviceArrayStream* /*kind*/) {
  return "arrow_device_array_stream";
}

/// The part of a structure that has its `release`.
inline ArrowArray* releasable(ArrowDeviceArray* held) { return &held->array; }
auto* releasable(auto* held) { return held; }

/// The structure in a capsule, which still owns it.
template <class Structure>
Structure* unpack(nb::handle capsule) {
  const char* name = capsule_name(static_cast<Structure*>(nullptr));
  if (PyCapsule_IsValid(capsule.ptr(), name) == 0) {
    throw TypeError(std::string("the input's Arrow export did not return a capsule named ") + name);
  }
  return static_cast<Structure*>(PyCapsule_GetPointer(capsule.ptr(), name));
}

/// A capsule with a released structure in it, to export into.
template <class Structure>
nb::capsule empty_capsule() {
  auto* structure = new Structure{};
  return nb::capsule(structure, capsule_name(structure), [](void* pointer) noexcept {
    auto* held = static_cast<Structure*>(pointer);
    if (auto* live = releasable(held); live->release != nullptr) {
      // A stream may wait for worker threads, which need the GIL to let go of Python's buffers.
      const GilReleased others_run;
      live->release(live);
    }
    delete held;
  });
}

}  // namespace rabbet::python
