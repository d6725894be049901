#pragma once

// Distinct and aggregates within a room. Each gives its rows in input order.

#include <memory>
#include <string>
#include <vector>

#include "exec/spill/feed.hpp"
#include "exec/spill/stream_call.hpp"
#include "rabbet/streams.hpp"

namespace rabbet {

/// The first row of each key. `keys` are positions in the feed, and the plan names `operation`.
std::unique_ptr<StreamedWork> feed_distinct(const Room& room, std::string operation, Feed feed,
                                            std::vector<std::size_t> keys, const Hints& hints);

/// The same rows of a whole table. Only its keys are spilled.
Result bounded_distinct(Call& call, const Table& table, const std::vector<std::size_t>& keys,
                        const Hints& hints);

/// The spec's input is the feed's.
std::unique_ptr<StreamedWork> feed_aggregate(const Room& room, std::string operation, Feed feed,
                                             AggregateSpec spec, const Hints& hints);

/// Reads only the columns that it needs.
std::unique_ptr<StreamedWork> streamed_aggregate(const Room& room, StreamInput input,
                                                 const std::vector<std::string>& by,
                                                 const std::vector<Aggregate>& aggregates,
                                                 const Hints& hints);

}  // namespace rabbet
