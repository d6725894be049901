#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/context.hpp"
#include "core/function_ref.hpp"
#include "core/key_layout.hpp"
#include "cpu/keys/columns.hpp"
#include "kernels/ordering.hpp"

namespace rabbet::cpu {

/// One block of keys as ordered codes. Like `Values`, it is large and starts uninitialised.
struct OrderedBlock {
  const Word* codes;           ///< They may point into the column itself.
  const std::uint8_t* places;  ///< Each key's `Status` against its code. Null if all are `exact`.

  alignas(64) Word code_storage[block_rows];
  alignas(64) std::uint8_t place_storage[block_rows];
  Values values;

  std::uint8_t place_at(std::size_t i) const { return places == nullptr ? 0 : places[i]; }
};

/// Turns keys into words that never contradict their order. It is derived from one set of keys, and
/// then places any others among them. Keys that need more than 64 bits may share a code.
class OrderCodec {
 public:
  OrderCodec(const Context& context, const KeyColumns& keys, std::span<const ColumnOrder> orders);

  /// Whether codes and places alone order keys by this many leading columns.
  bool decides(std::size_t columns) const { return columns <= whole_columns_; }

  /// Encodes the leading `columns` of `count` keys, each of which `read(column, values)` supplies.
  /// A key that lacks some columns lies `past` every key that begins with it.
  void encode(std::size_t columns, std::size_t count, Status past,
              FunctionRef<void(std::size_t, Values&)> read, OrderedBlock& out) const;

 private:
  struct ColumnDigits {
    Domain domain;
    bool descending = false;
    std::string prefix = {};  ///< That all its texts have.
    int text_bytes = 0;       ///< After the prefix, in the first digit.
    std::vector<OrderedDigit> digits = {};
  };

  /// Gives the column as many of the free bits as it needs. False if there are too few.
  bool add_column(Domain domain, ColumnOrder order, const ColumnRange& range, int& free_bits);
  static void append(const ColumnDigits& column, OrderedBlock& out);

  std::size_t key_columns_;
  std::size_t whole_columns_ = 0;
  bool plain_ = false;  ///< The one word of the one column is the code.
  std::vector<ColumnDigits> columns_;
};

/// The first bytes of a text, up to 8 and padded with zeros, as a big-endian number.
inline std::uint64_t leading_bytes(Text text) {
  return __builtin_bswap64(load_up_to_8(text.data, std::min<std::size_t>(text.size, 8)));
}

}  // namespace rabbet::cpu
