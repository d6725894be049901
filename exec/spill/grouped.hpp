#pragma once

// Distinct, aggregates and set operations within a room. Each gives its rows in input order.

#include <memory>
#include <string>
#include <vector>

#include "exec/spill/stream_call.hpp"
#include "rabbet/streams.hpp"

namespace rabbet {

/// `keys` are positions in the input.
std::unique_ptr<StreamedWork> streamed_distinct(const Room& room, StreamInput input,
                                                std::vector<std::size_t> keys, const Hints& hints);

/// The same rows of a whole table. Only its keys are spilled.
Result bounded_distinct(Call& call, const Table& table, const std::vector<std::size_t>& keys,
                        const Hints& hints);

std::unique_ptr<StreamedWork> streamed_aggregate(const Room& room, StreamInput input,
                                                 const std::vector<std::string>& by,
                                                 const std::vector<Aggregate>& aggregates,
                                                 const Hints& hints);

std::unique_ptr<StreamedWork> streamed_set_operation(const Room& room, SetOperation operation,
                                                     StreamInput a, StreamInput b, bool all,
                                                     const Hints& hints);

}  // namespace rabbet
