// Copying random rows of a column. The rows in a name are the column's.

#include <algorithm>
#include <cstdint>
#include <memory>
#include <random>
#include <vector>

#include "bench/cell.hpp"
#include "bench/suite.hpp"
#include "rabbet/kernels.hpp"

namespace rabbet::bench {
namespace {

constexpr std::size_t taken_rows = 2'000'000;

Job gather_job(Workload workload, std::size_t source_rows, const RunOptions& options) {
  workload.left_rows = workload.payload_columns = 0;
  workload.right_rows = source_rows;
  const Column source = data_for(workload).right.column(0);
  std::vector<RowId> rows(taken_rows);
  std::mt19937 random(1);
  for (RowId& row : rows) row = static_cast<RowId>(random() % source_rows);

  const Array& values = source.chunks[0];
  const Column result = gather(source, rows, options);
  expect(result.rows() == rows.size(), "the number of rows");
  const RowId* row = rows.data();
  for (const Array& chunk : result.chunks) {
    for (std::size_t i = 0; i < chunk.length; ++i, ++row) {
      expect(values.is_null(*row) ? chunk.is_null(i) : cell(chunk, i) == cell(values, *row),
             "a value");
    }
  }
  const auto list = std::make_shared<std::vector<RowId>>(std::move(rows));
  const Buffer<RowId> taken = placed(Buffer(list->data(), taken_rows, list), options);
  return {.run = [=, column = Column(placed(values, options))] { gather(column, taken, options); },
          .rows = taken_rows,
          .bytes = taken_rows * (sizeof(RowId) + 2 * row_bytes(values))};
}

void add_gather(const Settings& settings) {
  const std::pair<const char*, Workload> columns[] = {
      {"gather/int32", {.key_type = KeyType::int32}},
      {"gather/int64", {}},
      {"gather/int64_nullable", {.null_share = 0.1}},
      {"gather/string_8", {.key_type = KeyType::text, .text_length = 8, .density = 1}},
      {"gather/string_40", {.key_type = KeyType::text, .text_length = 40}},
  };
  for (const std::size_t rows : kernel_sizes) {
    for (const auto& [name, workload] : columns) {
      add_kernel(settings, name, rows, std::bind_front(gather_job, workload, rows));
    }
  }
}

const Suite suite(add_gather);

}  // namespace
}  // namespace rabbet::bench
