#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <exception>
#include <functional>
#include <thread>

#include "rabbet/options.hpp"

namespace rabbet {

/// Counts a call's progress on any thread, and reports it on the caller's.
class Monitor {
 public:
  explicit Monitor(std::function<void(const Progress&)> report) : report_(std::move(report)) {}

  /// Makes this thread the caller's. No other may be running the call.
  void adopt_thread() { caller_ = std::this_thread::get_id(); }

  /// Adds to the rows that the call has to read.
  void expect(std::uint64_t rows) { total_.fetch_add(rows, std::memory_order_relaxed); }
  /// Brackets the reading of an input whose length is not known until it ends.
  void open_stream() { ++open_streams_; }
  void close_stream() { --open_streams_; }
  void advance(std::uint64_t rows) { done_.fetch_add(rows, std::memory_order_relaxed); }
  void spilled(std::uint64_t bytes) { spilled_.fetch_add(bytes, std::memory_order_relaxed); }
  /// Forgets an attempt that was given up, but never reports less than before.
  void restart();

  /// Reports, if that is due. Once a report has thrown, this throws the same on every thread.
  void poll();
  void finish();

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds interval{50};

  Progress snapshot() const;

  std::function<void(const Progress&)> report_;
  std::thread::id caller_ = std::this_thread::get_id();
  Clock::time_point due_ = Clock::now() + interval;
  std::atomic<std::uint64_t> done_ = 0, total_ = 0, spilled_ = 0;
  int open_streams_ = 0;
  std::exception_ptr failure_;
  std::atomic<bool> failed_ = false;
};

}  // namespace rabbet
