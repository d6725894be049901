#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "exec/call.hpp"
#include "exec/join/spec.hpp"
#include "exec/join/where_search.hpp"

namespace rabbet {

/// A join's `where`, ready to test the pairs of any probed batch.
class Conditions {
 public:
  Conditions(const Engine& engine, const JoinJob& job, Side build);

  bool empty() const { return tests_.empty(); }

  RowPairs filter(const Batch& probe, RowPairs pairs) const;
  /// How many of so many sampled pairs pass. There must be at least as many matches.
  std::uint64_t sample(const Batch& probe, const Matches& matches, std::uint64_t samples) const;

  /// The matches that are worth testing. The batch must outlive them.
  std::unique_ptr<Matches> narrow(const Batch& probe, std::unique_ptr<Matches> matches) const;
  /// Null if it is quicker to test these matches than to search.
  WhereSearch* search_for(const Batch& probe, const Matches& matches) const;

 private:
  struct Test {
    std::size_t probe_column;
    std::unique_ptr<PairFilter> filter;
  };

  const Context& context_;
  std::vector<Test> tests_;
  std::shared_ptr<WhereSearch> search_;
};

}  // namespace rabbet
