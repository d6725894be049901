#pragma once

#include "exec/call.hpp"
#include "exec/join/spec.hpp"

namespace rabbet {

/// For SQL's three-valued IN: whether each left row has a right row that meets the conditions and
/// equals it in every key where neither is NULL, with at least one key where either is. Empty if
/// there is no such row, or if the join has only two truth values.
Mask unknown_rows(const Engine& engine, const JoinJob& job);

}  // namespace rabbet
