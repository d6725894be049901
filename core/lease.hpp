#pragma once

#include <cstddef>

#include "core/context.hpp"

namespace rabbet {

/// Bytes charged to a budget for memory that is allocated elsewhere.
class Charge {
 public:
  explicit Charge(BudgetPtr budget) : budget_(std::move(budget)) {}
  Charge(const Charge&) = delete;
  Charge& operator=(const Charge&) = delete;
  ~Charge() { budget_->refund(bytes_); }

  std::size_t bytes() const { return bytes_; }
  void add(std::size_t bytes) {
    budget_->charge(bytes);
    bytes_ += bytes;
  }

 private:
  BudgetPtr budget_;
  std::size_t bytes_ = 0;
};

/// One call's use of a budget that it shares with others.
class Lease {
 public:
  /// A call that `ends_unaided` needs no reader to finish it, so others may wait for its memory.
  Lease(BudgetPtr shared, bool ends_unaided);
  ~Lease();

  /// Sets aside a share of what is free, at most `wanted`, until the lease ends. A call that spills
  /// plans by what it may use, so that must not shrink when another call starts.
  std::size_t reserve(const Context& context, std::size_t wanted);

 private:
  void wait_for_room(const Context& context, std::size_t wanted);
  void set_running(bool running);

  BudgetPtr shared_;
  Charge reserved_;
  bool ends_unaided_;
  bool running_ = false;
};

}  // namespace rabbet
