#pragma once

// Weighs the GPU against the CPU for a call on host data that has no `backend` hint.

#include <cstdint>
#include <optional>
#include <span>

#include "core/function_ref.hpp"
#include "exec/aggregate/spec.hpp"
#include "exec/call.hpp"

namespace rabbet {

/// Whether neither the hints nor the inputs, which have `rows` in all, settle the backend.
bool backend_is_open(const Hints& hints, std::uint64_t rows, Locations inputs);

/// The GPU, if it may be priced without starting a driver that the call would not use.
std::optional<Machine> known_gpu();

/// Makes the CPU's statistics of some keys those that the GPU would find.
void adapt_to_gpu(KeyStatistics& statistics, const Schema& keys);

/// The hints, with the GPU as the backend if `gpu_wins` says so when given the CPU to plan with.
Hints weigh_backends(Hints hints, const Resources& resources,
                     FunctionRef<bool(const Engine&)> gpu_wins);

/// The options' hints, with the GPU as the backend if the build lets `auto` take it and it wins.
Hints hints_for_distinct(const Table& table, std::span<const std::size_t> keys,
                         const RunOptions& options);
Hints hints_for_aggregate(const Table& table, const AggregateSpec& spec, const RunOptions& options);

}  // namespace rabbet
