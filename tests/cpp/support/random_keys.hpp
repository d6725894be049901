#pragma once

// Seeded keys for property tests.

#include <functional>
#include <string_view>
#include <vector>

#include "rabbet/table.hpp"
#include "tests/cpp/support/arrays.hpp"

namespace rabbet::test {

/// Sizes around the widths of a vector, a word of bits and a block.
inline constexpr std::size_t boundary_sizes[] = {0,  1,  2,  7,  8,  9,    15,   16,   17,
                                                 31, 33, 63, 64, 65, 1023, 1024, 1025, 2049};

/// Turns a small number into a key. Different numbers should give different keys.
using Spelling = std::function<Value(std::uint64_t)>;

Value dense(std::uint64_t number);        ///< Consecutive, from -3.
Value sparse(std::uint64_t number);       ///< Scattered over all of int64.
Value high_bits(std::uint64_t number);    ///< The low 40 bits are zero.
Value short_text(std::uint64_t number);   ///< From empty to 7 bytes, with trailing zero bytes.
Value prefix_text(std::uint64_t number);  ///< 20 bytes in common, then a number.
Value any_text(std::uint64_t number);     ///< Up to 70 bytes, which differ only in the middle.

Values spell(std::size_t rows, const std::function<Value(std::size_t row)>& value_at);

struct Draws {
  std::size_t rows;
  std::size_t keys;  ///< Numbers come from `first` to `first + keys - 1`.
  Spelling spelling = sparse;
  double null_share = 0;
  std::size_t first = 0;
};

Values draw(const Draws& draws, Random& random);

/// Values from a list, at random.
Values draw_from(const Values& pool, std::size_t rows, Random& random);

/// The least and greatest values of an integer type, with those at the limits of narrower types.
Values integer_limits(std::string_view format);

/// NULLs go last.
Values sorted(Values values);

/// Sorted runs of a few hundred rows, in random order.
Values clustered(Values values, Random& random);

}  // namespace rabbet::test
