#include "exec/auto_backend.hpp"

#include <algorithm>
#include <vector>

#include "core/footprint.hpp"
#include "core/types.hpp"
#include "exec/first_columns.hpp"
#include "exec/profiled_keys.hpp"
#include "gpu/device.hpp"
#include "planner/backend.hpp"
#include "planner/choice.hpp"

namespace rabbet {
namespace {

/// The keys cross to be grouped. Each of `read` crosses to be gathered or folded, and comes back
/// with a row for each group.
Hints hints_for_grouping(const Table& table, std::span<const std::size_t> keys,
                         std::span<const std::size_t> read, std::size_t folds,
                         const RunOptions& options) {
  if (!gpu::takes_host_data() || keys.empty() || table.rows() > max_rows ||
      !backend_is_open(options.hints, table.rows(), Locations::of(table))) {
    return options.hints;
  }
  return weigh_backends(options.hints, options.resources, [&](const Engine& engine) {
    const std::optional<Machine> gpu = known_gpu();
    if (!gpu) return false;
    const Table key_columns = table.select(keys);
    ProfiledKeys profiled(engine, key_columns, true);
    const Plan on_cpu = plan_grouping(engine, folds > 0 ? "aggregate" : "distinct", profiled,
                                      folds > 0, options.hints);
    KeyStatistics statistics = profiled.statistics();
    adapt_to_gpu(statistics, key_columns.schema);
    const auto bytes = static_cast<double>(footprint(table.select(read)));
    const planner::Traffic traffic{
        static_cast<double>(footprint(key_columns)) + bytes,
        bytes * statistics.distinct / static_cast<double>(statistics.rows),
        engine.machine().threads};
    const auto rival = planner::gpu_grouping(statistics, folds, options.hints, *gpu, traffic);
    return rival && planner::gpu_wins(*rival, on_cpu);
  });
}

}  // namespace

// A forced instruction set ties a call to the CPU.
bool backend_is_open(const Hints& hints, std::uint64_t rows, Locations inputs) {
  return !hints.backend && !hints.simd && !planner::is_tiny(rows) && !inputs.any_on_device;
}

std::optional<Machine> known_gpu() {
  const std::optional<std::size_t> cache = gpu::known_cache_bytes();
  return cache ? std::optional(Machine{Backend::cuda, 1, 0, *cache}) : std::nullopt;
}

void adapt_to_gpu(KeyStatistics& statistics, const Schema& keys) {
  // The CPU narrows these by their common prefix or their dictionary, and the GPU does not.
  const auto has_encoding = [](const Field& key) { return !key.type->children.empty(); };
  if (statistics.text_columns > 0 || std::ranges::any_of(keys.fields, has_encoding))
    statistics.span.reset();
  statistics.hashed = statistics.hashed || statistics.code_words > 1;
}

Hints weigh_backends(Hints hints, const Resources& resources,
                     FunctionRef<bool(const Engine&)> gpu_wins) {
  const Resources quiet{.threads = resources.threads, .memory_limit = resources.memory_limit};
  const Call call(hints, quiet);
  try {
    if (gpu_wins(call.engine())) hints.backend = Backend::cuda;
  } catch (const LimitReached&) {
    hints.backend = Backend::cpu;  // With too little memory to plan in, the call will spill.
  }
  return hints;
}

Hints hints_for_distinct(const Table& table, std::span<const std::size_t> keys,
                         const RunOptions& options) {
  // Nested columns would be gathered on the host either way.
  std::vector<std::size_t> read = first_columns(table.schema.fields.size());
  std::erase_if(read, [&](std::size_t c) { return !is_key_type(*table.schema.fields[c].type); });
  return hints_for_grouping(table, keys, read, 0, options);
}

Hints hints_for_aggregate(const Table& table, const AggregateSpec& spec,
                          const RunOptions& options) {
  std::vector<std::size_t> read = spec.keys;
  for (const BoundAggregate& aggregate : spec.aggregates) {
    if (aggregate.column) read.push_back(*aggregate.column);
  }
  return hints_for_grouping(table, spec.keys, read, spec.aggregates.size(), options);
}

}  // namespace rabbet
