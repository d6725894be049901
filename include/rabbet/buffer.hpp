#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

namespace rabbet {

/// A row's position in a table.
using RowId = std::uint32_t;

/// Stands for a missing partner.
inline constexpr RowId no_row = ~RowId{0};

/// The most rows that a table addressed by `RowId` may have.
inline constexpr std::size_t max_rows = no_row - 1;

/// Keeps memory alive for as long as a copy of it exists.
using Owner = std::shared_ptr<const void>;

/// Whose memory some data lies in. The host cannot read what is on the device.
enum class Location : std::uint8_t { host, device };

/// A contiguous range with shared ownership. Copies are shallow, like those of `std::span`.
template <class T>
class Buffer {
 public:
  using value_type = T;

  Buffer() = default;
  Buffer(T* data, std::size_t size, Owner owner, Location location = Location::host)
      : data_(data), size_(size), owner_(std::move(owner)), location_(location) {}

  T* data() const { return data_; }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* begin() const { return data_; }
  T* end() const { return data_ + size_; }
  T& operator[](std::size_t i) const { return data_[i]; }
  const Owner& owner() const { return owner_; }
  Location location() const { return location_; }

  Buffer slice(std::size_t first, std::size_t count) const {
    return {data_ + first, count, owner_, location_};
  }

 private:
  T* data_ = nullptr;
  std::size_t size_ = 0;
  Owner owner_;
  Location location_ = Location::host;
};

}  // namespace rabbet
