// Splitting a table of a key and one payload column by the hash of the key.

#include "rabbet/partition.hpp"

#include <string>

#include "bench/cell.hpp"
#include "bench/suite.hpp"

namespace rabbet::bench {
namespace {

Job partition_job(Workload workload, std::size_t rows, std::size_t parts, const RunOptions& run) {
  workload.left_rows = 0;
  workload.right_rows = rows;
  const Table table = data_for(workload).right;
  const PartitionOptions options{.hints = run.hints, .resources = run.resources};
  const auto split = [=](const Table& input) {
    return partition(input, {"key_0"}, parts, options);
  };

  const auto tables = split(table);
  std::size_t total = 0;
  for (const Table& part : tables) total += part.rows();
  expect(total == rows, "the number of rows");
  expect(split(tables.back()).back().rows() == tables.back().rows(), "a key's partition");
  const std::size_t key_bytes = row_bytes(table.batches[0].columns[0]);
  return {.run = [=] { split(table); }, .rows = rows, .bytes = 2 * rows * (key_bytes + 8)};
}

void add_partition(const Settings& settings) {
  const std::pair<std::string, Workload> keys[] = {{"int64", {}},
                                                   {"string_16", {.key_type = KeyType::text}}};
  for (const std::size_t rows : kernel_sizes) {
    for (const auto& [name, workload] : keys) {
      for (const std::size_t parts : {16, 256}) {
        add_kernel(settings, "partition/" + name + "/parts:" + std::to_string(parts), rows,
                   std::bind_front(partition_job, workload, rows, parts));
      }
    }
  }
}

const Suite suite(add_partition);

}  // namespace
}  // namespace rabbet::bench
