#include "rabbet/partition.hpp"

#include <map>
#include <mutex>
#include <string>

#include "core/text.hpp"
#include "exec/batches.hpp"
#include "exec/groups.hpp"

namespace rabbet {
namespace {

/// Each piece has buffers of its own, so that partitions can be freed one by one.
std::vector<std::vector<Batch>> split_batch(const Engine& engine, const Batch& batch,
                                            std::span<const std::size_t> keys, std::size_t parts,
                                            std::uint64_t seed) {
  const PartitionedRows rows =
      engine.ops.partition(engine.context, batch.select(keys), parts, seed);
  const TableGather gather(engine, batch);
  std::vector<std::vector<Batch>> pieces(parts);
  for (std::size_t part = 0; part < parts; ++part) {
    if (rows.size(part) > 0) pieces[part] = gather.take(rows[part]);
  }
  return pieces;
}

}  // namespace

std::vector<Table> partition(const Table& table, const std::vector<std::string>& on,
                             std::size_t parts, const PartitionOptions& options) {
  constexpr std::size_t most_parts = std::size_t{1} << 24;
  if (parts == 0 || parts > most_parts) {
    throw ValueError("the number of partitions must be from 1 to " + format_count(most_parts) +
                     ", not " + format_count(parts));
  }
  const auto keys = bind_keys(table.schema, on);
  const Call call(options.hints, options.resources, Locations::of(table));
  std::mutex mutex;
  std::vector<std::multimap<std::size_t, Batch>> by_first_row(parts);
  for_each_batch(call.engine(), table, [&](const Batch& batch, std::size_t first_row) {
    auto pieces = split_batch(call.engine(), batch, keys, parts, options.seed);
    const std::lock_guard lock(mutex);
    for (std::size_t part = 0; part < parts; ++part) {
      for (Batch& piece : pieces[part]) by_first_row[part].emplace(first_row, std::move(piece));
    }
  });
  std::vector<Table> tables(parts, Table{table.schema});
  for (std::size_t part = 0; part < parts; ++part) {
    for (auto& [first_row, piece] : by_first_row[part]) {
      tables[part].batches.push_back(deliver(call.engine().context, std::move(piece)));
    }
  }
  return tables;
}

}  // namespace rabbet
