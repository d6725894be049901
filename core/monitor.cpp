#include "core/monitor.hpp"

#include <algorithm>

namespace rabbet {

// Some joins read a side twice, so the count can overrun.
Progress Monitor::snapshot() const {
  Progress progress{.done = std::min(done_.load(), total_.load()), .spilled_bytes = spilled_};
  if (open_streams_ == 0) progress.total = total_;
  return progress;
}

void Monitor::restart() { done_ = total_ = snapshot().done; }

void Monitor::poll() {
  if (failed_.load(std::memory_order_acquire)) std::rethrow_exception(failure_);
  if (std::this_thread::get_id() != caller_ || Clock::now() < due_) return;
  try {
    report_(snapshot());
  } catch (...) {
    failure_ = std::current_exception();
    failed_.store(true, std::memory_order_release);
    throw;
  }
  due_ = Clock::now() + interval;
}

void Monitor::finish() { report_({total_, total_, spilled_, true}); }

}  // namespace rabbet
