#include "gpu/keys/columns.cuh"
#include "gpu/memory.hpp"
#include "gpu/partition.hpp"
#include "gpu/primitives.hpp"
#include "gpu/rows.hpp"
#include "kernels/value_hash.hpp"

namespace rabbet::gpu {
namespace {

RABBET_DEVICE std::uint64_t fingerprint(const ValueHash& hash, Domain domain, std::uint64_t unit,
                                        const Value& value) {
  if (value.status != exact) return null_fingerprint;
  switch (domain.kind) {
    case Domain::Kind::text: return hash.text_fingerprint(value.text);
    case Domain::Kind::real: return real_fingerprint(value.words[0]);
    case Domain::Kind::unsigned64: return unsigned_fingerprint(value.words[0]);
    default: return scaled_fingerprint([&](int w) { return value.words[w]; }, domain.words, unit);
  }
}

Buffer<RowId> assign(const Context& context, const KeyColumns& keys, ValueHash hash,
                     std::size_t parts) {
  const auto hash_list = make<std::uint64_t>(context.working, keys.rows);
  std::uint64_t* hashes = hash_list.data();
  bool started = false;
  for (const DeviceColumn& source : keys.columns) {
    const ColumnView column = source.view;
    const std::uint64_t unit = unit_residue(column.domain);
    for_each(keys.rows, [=] RABBET_DEVICE(std::size_t row) {
      hashes[row] = hash.extend(started ? hashes[row] : hash.start(),
                                fingerprint(hash, column.domain, unit, column.read(row)));
    });
    started = true;
  }
  auto id_list = make<RowId>(context.working, keys.rows);
  RowId* ids = id_list.data();
  for_each(keys.rows, [=] RABBET_DEVICE(std::size_t row) {
    ids[row] = static_cast<RowId>(scale_hash(started ? hashes[row] : hash.start(), parts));
  });
  return id_list;
}

PartitionedRows sort_by_part(const Context& context, const Buffer<RowId>& ids, std::size_t parts) {
  PartitionedRows out{row_numbers(context, ids.size()), context.allocate<RowId>(parts + 1)};
  sort_by_key(context, ids, out.rows);
  const Buffer<RowId> starts = starts_of_ids(context, ids, parts + 1);
  runtime::read(out.starts.data(), starts.data(), starts.size() * sizeof(RowId));
  return out;
}

}  // namespace

PartitionedRows partition_rows(const Context& context, const Batch& keys, std::size_t parts,
                               std::uint64_t seed) {
  return sort_by_part(context, assign(context, KeyColumns(context, keys), ValueHash(seed), parts),
                      parts);
}

Array long_row_numbers(const Context& context, std::uint64_t first, std::size_t count) {
  const auto numbers = make<std::uint64_t>(context.results, count);
  std::uint64_t* out = numbers.data();
  for_each(count, [=] RABBET_DEVICE(std::size_t i) { out[i] = first + i; });
  return Array::of(numbers);
}

Selection rows_from(const Context& context, const Array& numbers, std::uint64_t base, int shift) {
  const DeviceColumn source = device_column(context, numbers);
  const auto rows = make<RowId>(context.working, source.rows);
  const ColumnView column = source.view;
  RowId* out = rows.data();
  for_each(source.rows, [=] RABBET_DEVICE(std::size_t i) {
    const Slot slot = column.slot(i);
    out[i] = slot.is_null()
                 ? no_row
                 : static_cast<RowId>((slot.array.get<std::uint64_t>(slot.at) - base) >> shift);
  });
  return Selection::list(rows, source.may_have_nulls);
}

PartitionedRows partition_numbers(const Context& context, const Array& numbers, std::uint64_t base,
                                  int shift, std::size_t parts) {
  return sort_by_part(context, rows_from(context, numbers, base, shift).rows, parts);
}

}  // namespace rabbet::gpu
