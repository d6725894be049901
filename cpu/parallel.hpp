#pragma once

#include <cstddef>

#include "core/context.hpp"
#include "core/function_ref.hpp"

namespace rabbet::cpu {

/// The threads that a call may use.
std::size_t thread_count(const Context& context);

/// Runs every task, checking for cancellation before each. Calls may nest. A task's exception ends
/// the others early and is rethrown.
void parallel_for(const Context& context, std::size_t tasks, FunctionRef<void(std::size_t)> task);

/// Runs `task(first, count)` over [0, size), `step` at a time.
void parallel_ranges(const Context& context, std::size_t size, std::size_t step,
                     FunctionRef<void(std::size_t, std::size_t)> task);

/// A step for `parallel_ranges` over rows that cost a few nanoseconds each.
inline constexpr std::size_t morsel_rows = 65536;

}  // namespace rabbet::cpu
