#pragma once

#include <cstddef>
#include <functional>

namespace rabbet::bench {

/// The threads that a limit stands for, where 0 means every core.
std::size_t thread_count(std::size_t limit);

/// Calls `work(0)`, `work(1)`, ... each on a thread of its own, and passes on any exception.
void on_threads(std::size_t threads, const std::function<void(std::size_t)>& work);

/// The bytes a second, read plus written, at which this many threads copy memory far beyond cache.
/// It is measured on first use.
double memory_ceiling(std::size_t threads);

}  // namespace rabbet::bench
