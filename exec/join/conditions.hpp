#pragma once

#include <memory>
#include <vector>

#include "exec/call.hpp"
#include "exec/join/spec.hpp"
#include "kernels/comparison.hpp"

namespace rabbet {

/// A join's `where`, ready to test the pairs of any probed batch.
class Conditions {
 public:
  Conditions(const Engine& engine, const JoinJob& job, Side build) : context_(engine.context) {
    for (const auto& [column, op] : job.spec.conditions) {
      tests_.push_back(
          {column[other(build)], engine.ops.pair_filter(job.tables[build].column(column[build]),
                                                        build == Side::right ? op : mirrored(op))});
    }
  }

  bool empty() const { return tests_.empty(); }

  RowPairs filter(const Batch& probe, RowPairs pairs) const {
    for (const auto& [column, test] : tests_)
      pairs = test->filter(context_, probe.columns[column], pairs);
    return pairs;
  }

 private:
  struct Test {
    std::size_t probe_column;
    std::unique_ptr<PairFilter> filter;
  };

  const Context& context_;
  std::vector<Test> tests_;
};

}  // namespace rabbet
