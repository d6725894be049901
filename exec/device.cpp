#include "exec/device.hpp"

#include <algorithm>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "cpu/operators.hpp"
#include "gpu/device.hpp"

namespace rabbet {
namespace {

const gpu::Device& device() { return gpu::device(cpu::operators()); }

bool on_device(const Array& array) { return array.location == Location::device; }

bool any_on_device(std::span<const Batch> batches) {
  return std::ranges::any_of(
      batches, [](const Batch& batch) { return std::ranges::any_of(batch.columns, on_device); });
}

void lend(Array& array) {
  if (array.owner) array.owner = device().lend(std::move(array.owner));
  for (Array& child : array.children) lend(child);
}

void deliver_all(const Context& context, std::span<Batch> batches) {
  if (context.home == Location::host && !any_on_device(batches)) return;
  std::vector<Array*> arrays;
  for (Batch& batch : batches) {
    for (Array& array : batch.columns) arrays.push_back(&array);
  }
  device().move(context, arrays, context.home);
  device().finish();
  if (context.home == Location::host) return;
  for (Array* array : arrays) lend(*array);
}

}  // namespace

Locations Locations::of(const Table& table) {
  const bool any = rabbet::any_on_device(table.batches);
  return {any ? Location::device : Location::host, any};
}

Locations Locations::of(const Table& first, const Table& second) {
  Locations both = of(first);
  both.any_on_device |= of(second).any_on_device;
  return both;
}

const Operators& choose_operators(const Hints& hints, Locations inputs) {
  const Backend backend =
      hints.backend.value_or(inputs.any_on_device ? Backend::cuda : Backend::cpu);
  if (backend == Backend::cuda) return device().operators();
  if (!inputs.any_on_device) return cpu::operators();
  throw ValueError("backend 'cpu' cannot read data that is on the GPU; copy it to the host");
}

std::size_t device_memory() { return device().memory_bytes(); }
std::size_t device_cache() { return device().cache_bytes(); }

Owner begin_device_work(const Operators& ops, const Resources& resources) {
  if (ops.backend() == Backend::cpu) return {};
  device().follow_stream(resources.stream);
  return {&device(), [](const gpu::Device* working) {
            try {
              working->finish();
            } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the call is failing already.
            }
          }};
}

Array deliver(const Context& context, Array array) {
  if (context.home == Location::host && !on_device(array)) return array;
  return deliver(context, Batch{array.length, {array}}).columns[0];
}

Batch deliver(const Context& context, Batch batch) {
  deliver_all(context, {&batch, 1});
  return batch;
}

Table deliver(const Context& context, Table table) {
  deliver_all(context, table.batches);
  return table;
}

}  // namespace rabbet
