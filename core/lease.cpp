#include "core/lease.hpp"

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

namespace rabbet {

Lease::Lease(BudgetPtr shared, bool ends_unaided)
    : shared_(std::move(shared)), reserved_(shared_), ends_unaided_(ends_unaided) {
  set_running(true);
}

Lease::~Lease() {
  set_running(false);
  if (reserved_.bytes() > 0) --shared_->reservations_;
}

void Lease::set_running(bool running) {
  if (ends_unaided_ && std::exchange(running_, running) != running) {
    shared_->running_calls_ += running ? 1 : -1;
  }
}

void Lease::wait_for_room(const Context& context, std::size_t wanted) {
  set_running(false);
  while (shared_->available() < std::min(wanted, shared_->limit() / 4) &&
         shared_->running_calls_ > 0) {
    context.check_stop();
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  set_running(true);
}

// The shares are 1/2, 1/5, 1/10, ... of the whole. Halving each time would starve the tenth call.
std::size_t Lease::reserve(const Context& context, std::size_t wanted) {
  if (reserved_.bytes() > 0) return reserved_.bytes();
  for (;;) {
    wait_for_room(context, wanted);
    const std::size_t share = shared_->available() / (4 + shared_->reservations_) * 2;
    try {
      reserved_.add(std::min(wanted, share));
    } catch (const LimitReached&) {
      continue;  // Another call took the memory meanwhile.
    }
    if (reserved_.bytes() > 0) ++shared_->reservations_;
    return reserved_.bytes();
  }
}

}  // namespace rabbet
