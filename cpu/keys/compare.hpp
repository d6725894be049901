#pragma once

#include <cstdint>
#include <memory>

#include "core/operators.hpp"
#include "cpu/keys/reader.hpp"
#include "kernels/comparison.hpp"

namespace rabbet::cpu {

/// The sign of a - b for each row, as `sign_with_status` gives it. Both blocks are in
/// `domain`, which is `b`'s own.
void compare(Domain domain, const Values& a, const Values& b, std::int8_t* signs);

/// Sets `differ` where `compare` would not give 0, and leaves the rest.
void mark_unequal(Domain domain, const Values& a, const Values& b, std::uint8_t* differ);

std::unique_ptr<PairFilter> make_pair_filter(Column build, Comparison op);

}  // namespace rabbet::cpu
