#pragma once

// Masks and lists of rows. `Operators` describes the functions that it has too.

#include <cstddef>
#include <cstdint>

#include "core/context.hpp"
#include "core/selection.hpp"
#include "rabbet/table.hpp"

namespace rabbet::cpu {

void fill_mask(const Context& context, const Mask& mask, bool value);
std::size_t count_mask(const Context& context, const Mask& mask);
Selection select_mask(const Context& context, const Mask& mask, bool wanted);
/// The set bits among the first `size`; the rest of the last word is zero.
Selection select_bits(const Context& context, const Buffer<std::uint64_t>& bits, std::size_t size);
void mark_rows(const Context& context, const Selection& rows, const Mask& mask);
Mask null_mask(const Context& context, const Column& column);
void unite_masks(const Context& context, const Mask& into, const Mask& other);
void invert_mask(const Context& context, const Mask& mask);
Array to_booleans(const Context& context, const Mask& values, const Mask& unknown);
Selection rows_from(const Context& context, const Array& numbers, std::uint64_t base);
void write_rows(const Context& context, const Selection& rows, RowId base,
                const Buffer<RowId>& out);

}  // namespace rabbet::cpu
