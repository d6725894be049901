#pragma once

// Device memory, charged to a budget, and small copies of it.

#include <cstddef>
#include <span>
#include <vector>

#include "core/context.hpp"
#include "gpu/runtime.hpp"

namespace rabbet::gpu {

/// Uninitialised, and padded only to whole 4-byte words. It may be freed while queued work uses it.
Buffer<std::byte> allocate_device(const BudgetPtr& budget, std::size_t bytes);

template <class T>
Buffer<T> make(const BudgetPtr& budget, std::size_t count) {
  const auto bytes = allocate_device(budget, count * sizeof(T));
  return {reinterpret_cast<T*>(bytes.data()), count, bytes.owner(), Location::device};
}

/// Every byte is `byte`.
template <class T>
Buffer<T> make_filled(const BudgetPtr& budget, std::size_t count, int byte) {
  auto buffer = make<T>(budget, count);
  runtime::fill(buffer.data(), byte, count * sizeof(T));
  return buffer;
}

template <class T>
Buffer<T> make_copy(const BudgetPtr& budget, std::span<const T> host) {
  auto buffer = make<T>(budget, host.size());
  runtime::write(buffer.data(), host.data(), host.size_bytes());
  return buffer;
}

template <class T>
T read_one(const T* device) {
  T value;
  runtime::read(&value, device, sizeof value);
  return value;
}

template <class T>
std::vector<T> read_all(const Buffer<T>& device) {
  std::vector<T> values(device.size());
  runtime::read(values.data(), device.data(), values.size() * sizeof(T));
  return values;
}

}  // namespace rabbet::gpu
