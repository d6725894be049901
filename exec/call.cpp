#include "exec/call.hpp"

#include <algorithm>
#include <memory>
#include <string>
#include <utility>

#include "core/page_pool.hpp"
#include "core/system_memory.hpp"
#include "core/text.hpp"
#include "cpu/simd/dispatch.hpp"

namespace rabbet {
namespace {

Engine make_engine(const Hints& hints, const Resources& resources, Locations inputs) {
  const Operators& ops = choose_operators(hints, inputs);
  const Location home = inputs.first;
  // Running out of this is an error; running out of real memory would be the end of the process.
  auto machine = std::make_shared<MemoryBudget>(
      home == Location::device ? device_memory()
                               : available_memory() / 10 * 9 + PagePool::instance().idle_bytes());
  std::size_t limit = resources.memory_limit.value_or(MemoryBudget::unlimited);
  if (ops.backend() == Backend::cuda)
    limit = std::min(limit, resources.device_memory_limit.value_or(limit));
  auto working =
      std::make_shared<MemoryBudget>(limit, resources.budget ? resources.budget : machine);
  Context context{std::move(working), std::move(machine), resources.threads,
                  hints.simd,         resources.stop,     home};
  context.simd = cpu::chosen_simd(context);
  if (resources.on_progress) context.monitor = std::make_shared<Monitor>(resources.on_progress);
  context.check_stop();
  return {ops, std::move(context)};
}

}  // namespace

Machine Engine::machine() const {
  if (ops.backend() == Backend::cuda) return {Backend::cuda, 1, 0, device_cache()};
  const CacheSizes caches = cache_sizes();
  return {ops.backend(), ops.workers(context), caches.near, caches.shared};
}

Call::Call(const Hints& hints, const Resources& resources, Locations inputs, bool streamed)
    : resources_(resources),
      engine_(make_engine(hints, resources, inputs)),
      device_work_(begin_device_work(engine_.ops, resources)) {
  if (resources.budget) lease_.emplace(resources.budget, !streamed);
}

// The other half of the machine's memory is for the result, and for whoever reads it.
std::size_t Call::reserve_memory() {
  const Context& context = engine_.context;
  const std::size_t wanted = std::min(context.working->limit(), context.results->available() / 2);
  return lease_ ? lease_->reserve(context, wanted) : wanted;
}

Plan Call::finish(Plan plan, std::uint64_t rows) const {
  plan.executed = true;
  plan.rows = rows;
  plan.seconds = stopwatch_.seconds();
  plan.peak_bytes = std::max(plan.peak_bytes, engine_.context.working->peak());
  Step& root = plan.steps.front();
  root.rows = rows;
  root.seconds = plan.seconds;
  root.bytes = plan.peak_bytes;
  if (engine_.context.monitor) engine_.context.monitor->finish();
  if (resources_.on_plan) resources_.on_plan(plan);
  return plan;
}

Result Call::finish(const Result& result) const {
  Table table = deliver(engine_.context, Table(result));
  return {std::move(table), finish(result.profile(), result.rows())};
}

void check_addressable(const Table& table, std::string_view role) {
  if (table.rows() <= max_rows) return;
  throw OverflowError(std::string(role) + " has " + format_count(table.rows()) +
                      " rows, but this call takes at most " + format_count(max_rows));
}

}  // namespace rabbet
