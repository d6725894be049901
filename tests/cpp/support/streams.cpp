#include "tests/cpp/support/streams.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <memory>
#include <vector>

namespace rabbet::test {

BatchStream in_batches(const Table& table, std::size_t rows) {
  Table sliced{table.schema};
  for (const Batch& batch : table.batches) {
    for (std::size_t first = 0; first == 0 || first < batch.rows; first += rows) {
      sliced.batches.push_back(batch.slice(first, std::min(rows, batch.rows - first)));
    }
  }
  return BatchStream::of(std::move(sliced));
}

BatchStream generated(std::size_t rows, std::size_t batch_rows,
                      std::function<Table(std::size_t, std::size_t)> make) {
  Schema schema = make(0, 1).schema;
  return {std::move(schema), [=, first = std::size_t{0}]() mutable -> std::optional<Batch> {
            const std::size_t count = std::min(batch_rows, rows - first);
            if (count == 0) return std::nullopt;
            first += count;
            return make(first - count, count).batches.at(0);
          }};
}

Array numbers(std::size_t count, const std::function<std::int64_t(std::size_t)>& value_at) {
  const auto values = std::make_shared<std::vector<std::int64_t>>(count);
  for (std::size_t i = 0; i < count; ++i) (*values)[i] = value_at(i);
  return Array::of(Buffer<std::int64_t>(values->data(), count, values));
}

Table drain(BatchStream stream, std::size_t most_rows) {
  Table table = stream.collect();
  EXPECT_TRUE(std::ranges::all_of(table.batches,
                                  [&](const Batch& batch) {
                                    check_batch(table.schema, batch);
                                    return batch.rows > 0 && batch.rows <= most_rows;
                                  }))
      << "a batch is empty, or has more rows than " << most_rows;
  EXPECT_FALSE(stream.next()) << "the stream went on after its end";
  return table;
}

std::size_t count_rows(BatchStream stream) {
  std::size_t rows = 0;
  while (const auto batch = stream.next()) rows += batch->rows;
  return rows;
}

int partition_levels(const Plan& plan) {
  for (const Step& step : plan.steps) {
    const std::size_t end = step.detail.find(" level");
    if (end != std::string::npos)
      return std::stoi(step.detail.substr(step.detail.rfind(' ', end - 1) + 1));
  }
  return 0;
}

std::size_t open_descriptors() {
  return static_cast<std::size_t>(
      std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {}));
}

ScratchFolder::ScratchFolder() : path_(testing::TempDir() + "rabbet-test-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot make " + path_);
}

}  // namespace rabbet::test
