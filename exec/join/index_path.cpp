#include "exec/join/index_path.hpp"

#include <algorithm>
#include <utility>

namespace rabbet {
namespace {

/// Absent if the spec's keys on this side are not the named columns.
std::optional<JoinSpec> with_key_order(JoinSpec spec, Side side, const Schema& schema,
                                       const std::vector<std::string>& names) {
  if (spec.keys[side].size() != names.size()) return std::nullopt;
  const auto given = spec.keys;
  const auto name_of = [&](std::size_t column) { return schema.fields[column].name; };
  for (std::size_t k = 0; k < names.size(); ++k) {
    const auto found = std::ranges::find(given[side], names[k], name_of);
    if (found == given[side].end()) return std::nullopt;
    const auto at = static_cast<std::size_t>(found - given[side].begin());
    for (const Side each : both_sides) spec.keys[each][k] = given[each][at];
  }
  return spec;
}

}  // namespace

std::optional<IndexPath> find_index_path(const JoinJob& job, Side side, const IndexState& index) {
  const Schema& schema = job.tables[side].schema;
  JoinSpec promoted = job.spec;
  promote_equalities(promoted);
  if (auto spec = with_key_order(promoted, side, schema, index.on)) {
    KeySample sample = index.sample;
    sample.sorted &= spec->keys[side] == promoted.keys[side];
    return IndexPath{&index, std::move(*spec), index.statistics, sample};
  }
  auto spec = with_key_order(job.spec, side, schema, index.on);
  if (!spec) return std::nullopt;
  IndexPath path{&index, std::move(*spec), index.statistics};
  path.statistics.leaves_equalities = true;
  return path;
}

}  // namespace rabbet
