#pragma once

#include "cpu/gather/output.hpp"

namespace rabbet::cpu {

/// The values of an array of numbers or times in a type that holds them, charged to
/// `context.results`. Throws `OverflowError` for a valid one that does not fit.
Buffer<std::byte> cast_numbers(const Context& context, const Array& array, const Bitmap& validity,
                               const Type& target);

}  // namespace rabbet::cpu
