#pragma once

// Operations in bounded memory: streams of any length in, batches of at most `batch_rows` rows out.
//
// Names and types are checked at once. The work is done as the result is read, and the inputs are
// read on the reader's thread. A batch counts toward the memory limit until it is returned. An
// error is final; it frees all memory and files, as does the end of the stream or dropping it.

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "rabbet/aggregate.hpp"
#include "rabbet/options.hpp"
#include "rabbet/set_operations.hpp"
#include "rabbet/table.hpp"

namespace rabbet {

inline constexpr std::size_t default_batch_rows = 65536;

/// A stream, or a table, whose known size makes for a better plan.
struct StreamInput {
  StreamInput(BatchStream stream) : rows(std::move(stream)) {}
  StreamInput(Table table) : rows(std::move(table)) {}

  const Schema& schema() const {
    return std::visit([](const auto& input) -> const Schema& { return input.schema; }, rows);
  }

  std::variant<BatchStream, Table> rows;
  Owner owner = {};  ///< Kept while `rows` are in use. Arrays without an owner must last as long.
};

/// The whole stream as a table, if that takes a small part of the memory limit. Otherwise a stream
/// of the same rows.
StreamInput read_if_small(BatchStream stream, const Resources& resources);

/// The rows of `join`. Semi, anti, `not_in` and mark joins keep the order of a left table; that of
/// a left stream needs `Order::left`.
BatchStream join_batches(StreamInput left, StreamInput right, const JoinOptions& options,
                         std::size_t batch_rows = default_batch_rows);

/// `join_size`, for streams.
std::uint64_t count_join(StreamInput left, StreamInput right, const JoinOptions& options);

// These give the rows of `distinct`, `aggregate` and `set_operation`, in the same order. Only a
// union with `all` gives any before its input has ended.

BatchStream distinct_batches(StreamInput input, const std::vector<std::string>& on = {},
                             const RunOptions& options = {},
                             std::size_t batch_rows = default_batch_rows);

BatchStream aggregate_batches(StreamInput input, const std::vector<std::string>& by,
                              const std::vector<Aggregate>& aggregates,
                              const RunOptions& options = {},
                              std::size_t batch_rows = default_batch_rows);

BatchStream set_operation_batches(SetOperation operation, StreamInput a, StreamInput b,
                                  bool all = false, const RunOptions& options = {},
                                  std::size_t batch_rows = default_batch_rows);

}  // namespace rabbet
