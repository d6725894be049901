#include "exec/device.hpp"

#include <algorithm>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "core/location.hpp"
#include "cpu/operators.hpp"
#include "gpu/device.hpp"
#include "rabbet/streams.hpp"

namespace rabbet {
namespace {

void lend(Array& array) {
  if (array.owner) array.owner = the_device().lend(std::move(array.owner));
  for (Array& child : array.children) lend(child);
}

void borrow(Array& array) {
  if (array.owner && is_on_device(array)) array.owner = borrow_for_device(std::move(array.owner));
  for (Array& child : array.children) borrow(child);
}

bool lies_on_device(const StreamInput& input) {
  const Table* table = std::get_if<Table>(&input.rows);
  return table ? is_on_device(*table)
               : std::get<BatchStream>(input.rows).location == Location::device;
}

void deliver_all(const Context& context, std::span<Batch> batches) {
  if (context.home == Location::host &&
      std::ranges::none_of(batches, [](const Batch& batch) { return is_on_device(batch); }))
    return;
  std::vector<Array*> arrays;
  for (Batch& batch : batches) {
    for (Array& array : batch.columns) arrays.push_back(&array);
  }
  the_device().move(context, arrays, context.home);
  the_device().finish();
  if (context.home == Location::host) return;
  for (Array* array : arrays) lend(*array);
}

}  // namespace

const gpu::Device& the_device() { return gpu::device(cpu::operators()); }

Locations Locations::of(const Batch& batch) {
  const bool any = is_on_device(batch);
  return {any ? Location::device : Location::host, any};
}

Locations Locations::of(const Table& table) {
  const bool any = is_on_device(table);
  return {any ? Location::device : Location::host, any};
}

Locations Locations::of(const Table& first, const Table& second) {
  Locations both = of(first);
  both.any_on_device |= of(second).any_on_device;
  return both;
}

Locations Locations::streamed(const StreamInput& first, const StreamInput* second) {
  const auto* stream = std::get_if<BatchStream>(&first.rows);
  return {stream ? stream->location : Location::host,
          lies_on_device(first) || (second != nullptr && lies_on_device(*second))};
}

const Operators& choose_operators(const Hints& hints, Locations inputs) {
  const Backend backend =
      hints.backend.value_or(inputs.any_on_device ? Backend::cuda : Backend::cpu);
  if (backend == Backend::cuda) return the_device().operators();
  if (!inputs.any_on_device) return cpu::operators();
  throw ValueError("backend 'cpu' cannot read data that is on the GPU; copy it to the host");
}

std::size_t device_memory() { return the_device().memory_bytes(); }
std::size_t free_device_memory() { return the_device().free_bytes(); }
std::size_t device_cache() { return the_device().cache_bytes(); }

Owner begin_device_work(const Operators& ops, const Resources& resources) {
  if (ops.backend() == Backend::cpu) return {};
  the_device().follow_stream(resources.stream);
  return borrow_for_device({});
}

Owner borrow_for_device(Owner memory) { return the_device().borrow(std::move(memory)); }

Batch admit(Batch batch, void* stream) {
  if (!is_on_device(batch)) return batch;
  the_device().follow_stream(stream);
  for (Array& array : batch.columns) borrow(array);
  return batch;
}

GivenRows backend_rows(const Operators& ops, const Context& context, const Buffer<RowId>& rows) {
  if (rows.location() == Location::device) return {rows, the_device().bounds(context, rows)};
  GivenRows given{rows, {}};
  for (const RowId row : rows) given.bounds.add(RowBounds::of(row));
  if (ops.backend() == Backend::cpu) return given;
  Array copy = Array::of(rows);
  Array* const only = &copy;
  the_device().move(context.intermediate(), {&only, 1}, Location::device);
  given.rows = as_buffer<RowId>(copy);
  return given;
}

Array deliver(const Context& context, Array array) {
  if (context.home == Location::host && !is_on_device(array)) return array;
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
