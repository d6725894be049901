#pragma once

// Flat arrays, as NumPy and plain C++ hold them: in one piece, with a byte for each boolean, and
// with no validity bitmap. Each function uses at most `threads` threads; 0 means every core.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "rabbet/table.hpp"

namespace rabbet {

/// Values in host memory that lie `stride` bytes apart, aligned or not.
struct Strided {
  const void* data = nullptr;
  std::ptrdiff_t stride = 0;
};

struct FlatArray {
  TypePtr type;  ///< Boolean, or with values of 1, 2, 4 or 8 bytes.
  std::size_t length = 0;
  Strided values;
  Strided nulls = {};  ///< If given, a byte for each value that is not 0 where it is NULL.
  /// The bits of a value that stands for NULL. Where that is a NaN, every NaN does.
  std::optional<std::uint64_t> missing = {};
};

/// Views the values if they already lie as Arrow's do, and copies them otherwise. `owner` keeps
/// them alive.
Array from_flat(const FlatArray& flat, Owner owner, std::size_t threads = 0);

// These fill `out`, which must be of the right size and aligned for its values.

/// The values of a column in host memory, with the bits of `missing` for each NULL.
void to_flat(const Column& column, std::span<std::byte> out, std::uint64_t missing,
             std::size_t threads = 0);
/// Where such a column is NULL.
void nulls_to_flat(const Column& column, std::span<bool> out, std::size_t threads = 0);
/// Row numbers, with -1 for `no_row`.
void rows_to_flat(std::span<const RowId> rows, std::span<std::int64_t> out,
                  std::size_t threads = 0);

}  // namespace rabbet
