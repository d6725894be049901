#pragma once

#include <cstddef>
#include <cstdint>

#include "core/context.hpp"
#include "cpu/ranking/digits.hpp"

namespace rabbet::cpu {

struct [[gnu::packed, gnu::aligned(4)]] SortEntry {
  std::uint64_t digit;
  RowId row;
};

/// Sorts entries, which hold their digits of `level`, by that level and all later ones. It is
/// stable. Only the first `limit` are sure to be in place afterwards. Sets `repeats`, if given,
/// at each place whose key is that of the place before.
void radix_sort(const Context& context, const SortDigits& digits, SortDigits::Level level,
                const Buffer<SortEntry>& entries, std::size_t limit, const Mask& repeats = {});

}  // namespace rabbet::cpu
