#pragma once

#include <nanobind/nanobind.h>

#include <chrono>
#include <thread>

namespace rabbet::python {

/// Runs `take`, which waits for the GIL. Once the interpreter is exiting, Python ends such a thread
/// by unwinding it, which in a destructor would abort the process; so the thread sleeps instead.
template <class Take>
void take_gil(Take take) noexcept {
  try {
    take();
  } catch (...) {
    for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
  }
}

/// Lets other Python threads run while it lives.
class GilReleased {
 public:
  GilReleased() : state_(PyEval_SaveThread()) {}
  GilReleased(const GilReleased&) = delete;
  GilReleased& operator=(const GilReleased&) = delete;
  ~GilReleased() {
    take_gil([this] { PyEval_RestoreThread(state_); });
  }

 private:
  PyThreadState* state_;
};

/// Holds the GIL while it lives, on any thread. Check `nanobind::is_alive()` first.
class GilHeld {
 public:
  GilHeld() {
    take_gil([this] { state_ = PyGILState_Ensure(); });
  }
  GilHeld(const GilHeld&) = delete;
  GilHeld& operator=(const GilHeld&) = delete;
  ~GilHeld() { PyGILState_Release(state_); }

 private:
  PyGILState_STATE state_{};
};

}  // namespace rabbet::python
