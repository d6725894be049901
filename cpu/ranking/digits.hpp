#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/selection.hpp"
#include "cpu/keys/columns.hpp"

namespace rabbet::cpu {

/// The `text_digit` of each text of a block, all of which but the NULLs have `from` bytes.
void read_text_digits(const Values& values, std::size_t from, std::uint64_t* out);

/// Sort keys as sequences of 64-bit digits, most significant first, so that one radix sort serves
/// every type, direction and number of columns. Only rows that tie need their later digits.
class SortDigits {
 public:
  /// A place in the sequence. The first is `{}`.
  struct Level {
    std::size_t column = 0, step = 0;
  };

  static constexpr std::uint64_t last_digit = ~std::uint64_t{0};

  SortDigits(std::size_t rows, std::vector<Column> keys, const std::vector<bool>& descending);

  /// The level that orders rows which tie on `digit`.
  Level after(Level level, std::uint64_t digit) const;
  bool ended(Level level) const { return level.column == keys_.readers.size(); }

  const KeyColumns& keys() const { return keys_; }
  bool descends(std::size_t column) const { return flips_[column] != 0; }

  /// At most `block_rows` rows, which tie on every earlier level.
  void read(Level level, std::size_t first, std::size_t count, std::uint64_t* out) const;
  void read(Level level, std::span<const RowId> rows, std::uint64_t* out) const;

  /// The same for values that have been read.
  void convert(Level level, const Values& values, std::uint64_t* out) const;

 private:
  KeyColumns keys_;
  std::vector<std::uint64_t> flips_;  ///< All ones for a descending column.
};

}  // namespace rabbet::cpu
