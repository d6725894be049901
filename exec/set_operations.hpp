#pragma once

#include "exec/call.hpp"
#include "rabbet/set_operations.hpp"

namespace rabbet {

/// The plan is not yet finished; see `Call::finish`.
Result run_set_operation(const Engine& engine, SetOperation operation, const Table& a,
                         const Table& b, bool all, const Hints& hints = {});

}  // namespace rabbet
