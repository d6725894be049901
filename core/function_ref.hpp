#pragma once

#include <type_traits>
#include <utility>

namespace rabbet {

template <class Signature>
class FunctionRef;

/// A view of a callable, for parameters. Unlike `std::function` it never allocates.
template <class R, class... Args>
class FunctionRef<R(Args...)> {
 public:
  template <class F>
  requires std::is_invocable_r_v<R, const F&, Args...> FunctionRef(const F& f)
      : target_(&f), call_([](const void* target, Args... args) -> R {
          return (*static_cast<const F*>(target))(std::forward<Args>(args)...);
        }) {}

  R operator()(Args... args) const { return call_(target_, std::forward<Args>(args)...); }

 private:
  const void* target_;
  R (*call_)(const void*, Args...);
};

}  // namespace rabbet
