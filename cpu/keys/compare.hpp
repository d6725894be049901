#pragma once

#include <cstdint>
#include <memory>

#include "core/operators.hpp"
#include "cpu/keys/reader.hpp"

namespace rabbet::cpu {

/// In the result of `compare`: only `a`, or only `b`, is NULL. So NULL sorts last.
inline constexpr std::int8_t only_a_null = 2, only_b_null = -2;

/// The sign of a - b for each row, or one of the above; two NULLs give 0. Both blocks are in
/// `domain`, which is `b`'s own.
void compare(Domain domain, const Values& a, const Values& b, std::int8_t* signs);

/// Sets `differ` where `compare` would not give 0, and leaves the rest.
void mark_unequal(Domain domain, const Values& a, const Values& b, std::uint8_t* differ);

std::unique_ptr<PairFilter> make_pair_filter(Column build, Comparison op);

}  // namespace rabbet::cpu
