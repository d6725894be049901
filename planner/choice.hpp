#pragma once

#include <optional>
#include <string>

#include "planner/cost.hpp"
#include "planner/statistics.hpp"
#include "rabbet/plan.hpp"

namespace rabbet::planner {

/// Whether inputs of this many rows in all take less time to hash than to profile.
constexpr bool is_tiny(std::uint64_t rows) { return rows <= 8192; }

bool allows_strategy(const Hints& hints, Strategy strategy);

/// Whether the hints leave a hash table as the choice for tiny inputs, which then need no profile.
bool may_hash(const Hints& hints);

/// Whether the hints let a join that does not fit in memory be split into parts.
bool may_split(const Hints& hints);

bool fits_direct(const KeyStatistics& keys, bool members_only);

/// Why a direct table cannot hold these keys, if it cannot.
std::optional<std::string> direct_obstacle(const KeyStatistics& keys, bool members_only);

/// Collects the candidates that the hints allow, and makes the cheapest the plan.
class Choice {
 public:
  Choice(std::string operation, const Hints& hints) : hints_(hints) {
    plan_.operation = std::move(operation);
  }

  bool allows(const Candidate& candidate) const;
  bool empty() const { return plan_.candidates.empty(); }
  void offer(Candidate candidate, double seconds, double bytes);
  /// Notes why an allowed candidate cannot run.
  void refuse(const Candidate& candidate, const std::string& why);

  /// For `tiny` inputs, hashing goes before anything cheaper. Throws a `ValueError` that says why,
  /// if nothing can run.
  Plan decide(bool tiny);

 private:
  const Hints& hints_;
  Plan plan_;
  std::string refusal_;
};

}  // namespace rabbet::planner
