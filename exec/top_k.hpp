#pragma once

#include "exec/call.hpp"
#include "rabbet/top_k.hpp"

namespace rabbet {

/// The plan is not yet finished; see `Call::finish`.
Result run_top_k(const Engine& engine, const Table& table, const std::vector<SortKey>& by,
                 std::uint64_t k, std::uint64_t offset = 0, const Hints& hints = {});

}  // namespace rabbet
