#include "exec/call.hpp"

#include <algorithm>
#include <memory>
#include <string>
#include <utility>

#include "core/page_pool.hpp"
#include "core/system_memory.hpp"
#include "core/text.hpp"
#include "cpu/simd/dispatch.hpp"
#include "exec/host_gathers.hpp"

namespace rabbet {
namespace {

std::size_t usable_host_memory() {
  return available_memory() / 10 * 9 + PagePool::instance().idle_bytes();
}

/// Gives a call on the GPU one budget for each memory. `context` comes with the host's.
void add_device_budgets(Context& context, const Resources& resources) {
  auto card = DeviceBudget::make(device_memory(), {}, context.results);
  context.working =
      DeviceBudget::make(resources.device_memory_limit.value_or(context.working->limit()),
                         resources.budget ? resources.budget : card, context.working);
  if (context.home == Location::device) context.results = std::move(card);
}

/// Each thread holds several lists of a batch's pairs, which must leave most of a limit free.
std::size_t fitting_batch_rows(const Operators& ops, const Context& context) {
  constexpr std::size_t bytes_per_row = 64;
  return std::clamp<std::size_t>(
      context.working->available() / bytes_per_row / ops.workers(context), 1024, max_rows);
}

Engine make_engine(const Hints& hints, const Resources& resources, Locations inputs) {
  const Operators& ops = choose_operators(hints, inputs);
  // Running out of this is an error; running out of real memory would be the end of the process.
  auto machine = std::make_shared<MemoryBudget>(usable_host_memory());
  auto working =
      std::make_shared<MemoryBudget>(resources.memory_limit.value_or(MemoryBudget::unlimited),
                                     resources.budget ? resources.budget : machine);
  Context context{std::move(working), std::move(machine), resources.threads,
                  hints.simd,         resources.stop,     inputs.first};
  if (ops.backend() == Backend::cuda) add_device_budgets(context, resources);
  if (resources.memory_limit || resources.budget)
    context.most_batch_rows = fitting_batch_rows(ops, context);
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
      inputs_(inputs),
      engine_(make_engine(hints, resources, inputs)),
      device_work_(begin_device_work(engine_.ops, resources)) {
  if (resources.budget) lease_.emplace(resources.budget, !streamed);
}

// The other half of the machine's memory is for the result, and for whoever reads it.
std::size_t Call::reserve_memory() {
  const Context& context = engine_.context;
  std::size_t wanted = std::min(context.working->limit(), context.results->available() / 2);
  if (engine_.ops.backend() == Backend::cuda) {
    // The rows in flight may lie in either memory, so both must have room for them.
    wanted = std::min({wanted, DeviceBudget::host_side(context.working)->limit(),
                       usable_host_memory() / 2, free_device_memory() / 2});
  }
  return lease_ ? lease_->reserve(context, wanted) : wanted;
}

BudgetPtr Call::overflow_budget(std::size_t reserved) const {
  if (engine_.ops.backend() == Backend::cpu) return nullptr;
  const BudgetPtr& shared = resources_.budget;
  const BudgetPtr& host = DeviceBudget::host_side(engine_.context.working);
  const std::size_t half = usable_host_memory() / 2;
  // A shared budget keeps most of what it has left for the calls that are yet to start.
  const std::size_t most = std::min({host->limit() - reserved, half - std::min(half, reserved),
                                     shared ? shared->available() / 4 : half});
  return std::make_shared<MemoryBudget>(most, host);
}

Plan Call::finish(Plan plan, std::uint64_t rows, const Schema& result) const {
  note_host_gathers(plan, engine_.ops, result);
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
  return {std::move(table), finish(result.profile(), result.rows(), result.schema)};
}

void check_addressable(const Table& table, std::string_view role) {
  if (table.rows() <= max_rows) return;
  throw OverflowError(std::string(role) + " has " + format_count(table.rows()) +
                      " rows, but this call takes at most " + format_count(max_rows));
}

}  // namespace rabbet
