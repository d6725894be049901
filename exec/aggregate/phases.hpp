#pragma once

#include <cstdint>

#include "exec/call.hpp"
#include "rabbet/aggregate.hpp"

namespace rabbet {

/// The calls of `AggregatePhases`, and `whole` for input rows straight to the result.
enum class AggregatePhase : std::uint8_t { whole, partial, merge, settle, finish };

/// The plan is not yet finished; see `Call::finish`.
Result run_aggregate(const Engine& engine, const AggregateSpec& spec, AggregatePhase phase,
                     const Table& table, const Hints& hints = {});

}  // namespace rabbet
