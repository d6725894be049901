#pragma once

#include <coroutine>
#include <exception>
#include <optional>
#include <utility>

namespace rabbet {

/// A coroutine that runs only as far as its values are asked for. Dropping it unwinds its frame.
///
/// Yield named values or the results of calls: GCC 12 destroys a braced temporary twice.
template <class T>
class [[nodiscard]] Generator {
 public:
  struct promise_type {
    std::optional<T> value;
    std::exception_ptr failure;

    Generator get_return_object() { return Generator(Handle::from_promise(*this)); }
    std::suspend_always initial_suspend() noexcept { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(T&& next) {
      value.emplace(std::move(next));
      return {};
    }
    void return_void() {}
    void unhandled_exception() { failure = std::current_exception(); }
  };

  /// Has no values.
  Generator() = default;
  Generator(Generator&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  Generator& operator=(Generator other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Generator() {
    if (handle_) handle_.destroy();
  }

  /// Nothing after the last value, and the frame is freed then.
  std::optional<T> next() {
    if (!handle_) return std::nullopt;
    handle_.resume();
    if (!handle_.done()) return std::exchange(handle_.promise().value, std::nullopt);
    const std::exception_ptr failure = handle_.promise().failure;
    *this = {};
    if (failure) std::rethrow_exception(failure);
    return std::nullopt;
  }

  bool ended() const { return !handle_; }

 private:
  using Handle = std::coroutine_handle<promise_type>;

  explicit Generator(Handle handle) : handle_(handle) {}

  Handle handle_;
};

}  // namespace rabbet
