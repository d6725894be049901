#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "core/operators.hpp"

namespace rabbet {

/// At most one pair for each probe row, written out already. A backend adds what reads the rows.
class SingleMatchesBase : public Matches {
 public:
  explicit SingleMatchesBase(RowPairs pairs) : pairs_(std::move(pairs)) {}

  std::uint64_t size() const final { return pairs_.size(); }

  RowPairs pairs(const Context& /*context*/, std::uint64_t first, std::size_t count) const final {
    return {pairs_.probe.slice(first, count), pairs_.build.slice(first, count)};
  }

 protected:
  RowPairs pairs_;
};

}  // namespace rabbet
