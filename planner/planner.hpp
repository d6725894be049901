#pragma once

// Statistics in; a plan with its reason out. Nothing here looks at data.

#include <string>

#include "planner/statistics.hpp"
#include "rabbet/plan.hpp"

namespace rabbet::planner {

/// How many of a side's rows to sample.
std::size_t sample_size(std::uint64_t rows, std::uint64_t other_rows);

/// Throws `ValueError` if the hints cannot be honoured.
Plan plan_join(const JoinShape& shape, const Hints& hints, const Machine& machine);

double estimated_rows(const JoinShape& shape);

/// Whether the table of this plan need only say which keys it has.
bool members_only(const JoinShape& shape, Side build);

/// The nanoseconds that a Bloom filter in front of a hash table saves; negative if it costs time.
double bloom_gain(const Machine& machine, double table_bytes, double keys, double probe_rows,
                  double hit_rate);

/// Plans a table for probes that are not yet known.
Plan plan_table(const KeyStatistics& keys, bool members_only, const Hints& hints,
                const Machine& machine);

/// Plans finding the rows of each key: their first, or with `with_ids` all of them.
Plan plan_grouping(std::string operation, const KeyStatistics& keys, bool with_ids,
                   const Hints& hints, const Machine& machine);

/// How many leading rows should have nearly all the keys, if looking the others up in their table
/// is worth it. That needs no scan of the keys, and no list of every row's group.
std::optional<std::size_t> telling_rows(const KeyStatistics& keys, const Hints& hints,
                                        const Machine& machine);

/// The rows of the build side to sample again before trusting a plan, or 0.
std::size_t second_sample_size(const JoinShape& shape, const Plan& plan, const Machine& machine);

}  // namespace rabbet::planner
