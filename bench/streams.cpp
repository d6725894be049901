// Streams in and out, under a memory limit and without one.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "bench/suite.hpp"
#include "rabbet/distinct.hpp"
#include "rabbet/join.hpp"
#include "rabbet/streams.hpp"

namespace rabbet::bench {
namespace {

/// Hides the table's size, as a file reader would.
BatchStream streamed(const Table& table) {
  Table sliced{table.schema};
  for (const Batch& batch : table.batches) {
    for (std::size_t first = 0; first < batch.rows; first += default_batch_rows) {
      sliced.batches.push_back(
          batch.slice(first, std::min(default_batch_rows, batch.rows - first)));
    }
  }
  return BatchStream::of(std::move(sliced));
}

struct Digest {
  std::uint64_t rows = 0, sum = 0;
  bool operator==(const Digest&) const = default;
};

/// Every column holds 64-bit integers.
Digest digest(BatchStream stream) {
  Digest total;
  while (const auto batch = stream.next()) {
    total.rows += batch->rows;
    for (const Array& column : batch->columns) {
      for (const std::uint64_t value : column.values<std::uint64_t>()) total.sum += value;
    }
  }
  return total;
}

struct Operation {
  const char* name;
  Workload workload;
  std::function<Table(const WorkloadData&)> whole;
  std::function<BatchStream(const WorkloadData&, const Resources&)> stream;
};

Operation join_operation(const char* name, const Workload& workload, Order order) {
  return {
      name, workload,
      [](const WorkloadData& data) -> Table { return join(data.left, data.right, data.options); },
      [order](const WorkloadData& data, const Resources& resources) {
        JoinOptions options = data.options;
        options.order = order;
        options.resources = resources;
        return join_batches(streamed(data.left), streamed(data.right), options);
      }};
}

std::vector<Operation> operations(std::size_t rows) {
  const Workload both{.left_rows = rows, .right_rows = rows, .hit_rate = 1};
  Workload one_key = both;
  one_key.hot_share = 1;
  one_key.hit_rate = 0;
  const Workload groups{.left_rows = 0, .right_rows = rows, .duplicates = 4};
  const auto counts = std::vector<Aggregate>{{"n"}};
  return {
      join_operation("join", both, Order::any),
      join_operation("ordered_join", both, Order::left),
      join_operation("one_key_join", one_key, Order::any),
      {"distinct", groups,
       [](auto& data) -> Table { return distinct(data.right, data.options.on); },
       [](auto& data, auto& resources) {
         return distinct_batches(streamed(data.right), data.options.on, {{}, resources});
       }},
      {"count", groups,
       [=](auto& data) -> Table { return aggregate(data.right, data.options.on, counts); },
       [=](auto& data, auto& resources) {
         return aggregate_batches(streamed(data.right), data.options.on, counts, {{}, resources});
       }},
  };
}

Job stream_job(const Operation& operation, Resources resources) {
  const WorkloadData& data = data_for(operation.workload);
  const Digest expected = digest(BatchStream::of(operation.whole(data)));
  const auto run = [&data, stream = operation.stream, resources] {
    for (BatchStream batches = stream(data, resources); batches.next();) {
    }
  };
  std::size_t spilled = 0;
  resources.on_plan = [&](const Plan& plan) { spilled = plan.spilled_bytes; };
  expect(digest(operation.stream(data, resources)) == expected, "the rows of the whole-table call");
  const std::size_t rows = data.left.rows() + data.right.rows();
  return {run, rows, 2 * rows * sizeof(std::int64_t),
          "spilled " + std::to_string(spilled >> 20) + " MiB"};
}

// The input is eight times the limit at either size.
void add_streams(const Settings& settings) {
  const std::size_t threads = settings.threads.value_or(0);
  for (const auto& [rows, kibibytes] :
       {std::pair<std::size_t, std::size_t>{10'000, 40}, {32'000'000, 128 << 10}}) {
    for (const Operation& operation : operations(rows)) {
      for (const auto limit : {std::optional(kibibytes << 10), std::optional<std::size_t>()}) {
        add(std::string("stream/") + operation.name + "/rows:" + short_count(rows) +
                (limit ? "/limited" : "/unlimited"),
            threads, [=] {
              return stream_job(operation, {threads, limit});
            });
      }
    }
  }
}

const Suite suite(add_streams);

}  // namespace
}  // namespace rabbet::bench
