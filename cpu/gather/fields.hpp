#pragma once

// One column's part of the rows of a row-major copy.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "cpu/gather/layout_gather.hpp"

namespace rabbet::cpu {

/// The rows that go in or out at a time: one word of a validity bitmap.
inline constexpr std::size_t packed_block = 64;

/// Makes one result column from packed rows.
class FieldReader {
 public:
  virtual ~FieldReader() = default;

  /// Appends the values of the next block of rows.
  virtual void read(std::span<const std::byte* const> rows) = 0;
  virtual Array finish(const Bitmap& validity) = 0;
};

/// A row of zeros gives the value that belongs under a missing row.
class PackedColumn {
 public:
  virtual ~PackedColumn() = default;

  /// Copies at most a block of rows. Threads may write different rows at once.
  virtual void write(const Range& from, std::byte* rows, std::size_t stride) const = 0;
  /// False once a value has turned up that only the column's own gather can deal with.
  virtual bool usable() const { return true; }
  /// For a list of rows, which must outlive the reader.
  virtual std::unique_ptr<FieldReader> reader(const Context& context,
                                              const Selection& wanted) const = 0;

  std::size_t at = 0;       ///< Within a row.
  std::size_t width = 0;    ///< In bytes.
  bool stretches = false;   ///< Whether more width is of any use.
  std::size_t fetches = 1;  ///< The places that the column's own gather reads for a row.
};

inline constexpr std::size_t widest_field = 255;

/// Null if the column's type or values do not suit a row. The gather must outlive the field.
std::unique_ptr<PackedColumn> make_packed_column(const LayoutGather& gather);

}  // namespace rabbet::cpu
