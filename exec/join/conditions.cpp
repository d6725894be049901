#include "exec/join/conditions.hpp"

#include <utility>

namespace rabbet {

Conditions::Conditions(const Engine& engine, const JoinJob& job, Side build)
    : context_(engine.context), search_(job.search) {
  for (const BoundCondition& condition : job.spec.conditions) {
    tests_.push_back({condition.column[other(build)],
                      engine.ops.pair_filter(job.tables[build].column(condition.column[build]),
                                             condition.op_against(build))});
  }
}

RowPairs Conditions::filter(const Batch& probe, RowPairs pairs) const {
  for (const auto& [column, test] : tests_)
    pairs = test->filter(context_, probe.columns[column], pairs);
  return pairs;
}

// Single pairs at uneven steps: neighbouring pairs share a row, and often a verdict.
std::uint64_t Conditions::sample(const Batch& probe, const Matches& matches,
                                 std::uint64_t samples) const {
  const std::uint64_t step = matches.size() / samples;
  std::uint64_t passed = 0;
  for (std::uint64_t i = 0; i < samples; ++i)
    passed +=
        filter(probe, matches.pairs(context_, i * step + i * i * 0x9E3779B1 % step, 1)).size();
  return passed;
}

// Where many pairs pass, testing all costs little beside writing the result.
std::unique_ptr<Matches> Conditions::narrow(const Batch& probe,
                                            std::unique_ptr<Matches> matches) const {
  const bool searches = search_ && WhereSearch::suits(probe, matches->size()) &&
                        sample(probe, *matches, 64) <= 1 && search_->ready(matches->size());
  return searches ? search_->narrow(probe, std::move(matches)) : std::move(matches);
}

WhereSearch* Conditions::search_for(const Batch& probe, const Matches& matches) const {
  const bool searches =
      search_ && WhereSearch::suits(probe, matches.size()) && search_->ready(matches.size());
  return searches ? search_.get() : nullptr;
}

}  // namespace rabbet
