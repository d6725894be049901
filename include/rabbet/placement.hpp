#pragma once

// Where the rows of a join must go when its inputs lie on several machines. These functions only
// decide: a scheduler moves the rows, and `partition` and the local operators do the work.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "rabbet/options.hpp"
#include "rabbet/table.hpp"

namespace rabbet {

enum class Placement : std::uint8_t { local, broadcast, shuffle };

/// `scattered` rows may be in any partition. `replicated` is one partition that every worker has.
enum class Spread : std::uint8_t { scattered, single, replicated, hashed };

/// What is known of where a table's rows are.
struct Distribution {
  Spread kind = Spread::single;
  std::size_t partitions = 1;
  /// If `hashed`: for each column given to `partition`, in order, the columns that hold its values.
  std::vector<std::vector<std::string>> keys = {};
  std::uint64_t seed = 0;

  bool operator==(const Distribution&) const = default;
};

/// Estimates for a whole input. A wrong one costs time and memory, never rows.
struct InputStatistics {
  double rows = 0;
  double bytes = 0;        ///< Of the columns that the operation needs.
  double key_bytes = 0;    ///< Of the key columns.
  double sample_rows = 0;  ///< The size of a sample from one partition; 0 if there is none.
  double sample_keys = 0;  ///< The distinct keys in that sample.
};

struct DistributedInput {
  Schema schema;
  Distribution distribution = {};
  std::optional<InputStatistics> statistics = {};
};

struct PlacementOptions {
  std::optional<Placement> placement = {};  ///< One that would give wrong rows is a `ValueError`.
  std::size_t workers = 1;
  /// The most bytes that the planner will, of its own accord, copy to every worker.
  std::size_t broadcast_limit = std::size_t{256} << 20;
  /// How many partitions a shuffle makes. By default, as many as the larger count among the inputs.
  std::optional<std::size_t> partitions = {};
  std::uint64_t seed = 0;  ///< For a shuffle that has no hashed input to follow.
};

/// What happens to one input before the local operator runs, in the order of the fields.
struct Route {
  /// Its keys are shuffled apart to check `validate`, which no one partition could.
  bool validated_apart = false;
  /// It keeps only rows whose keys the other input has; those keys go to every worker.
  bool filtered = false;
  bool distinct = false;  ///< Each partition drops its repeated rows.
  Placement movement = Placement::local;
  std::vector<std::string> keys = {};  ///< What a shuffle hashes.
  double bytes = 0;                    ///< Expected to cross between workers for these steps.
};

struct PlacementPlan {
  std::string operation;
  Placement placement = Placement::local;
  std::string reason;
  std::vector<Route> routes;   ///< One for each input.
  std::size_t partitions = 1;  ///< How many times the local operator runs.
  std::uint64_t seed = 0;
  /// Rows with NULL keys bear on every partition, as in a `not_in` or mark join of hashed inputs.
  bool shares_nulls = false;
  Distribution result = {};
  /// An input came without statistics. The plan is right, but with them it might be another.
  bool wants_statistics = false;

  double bytes_moved() const;
};

PlacementPlan place_join(const DistributedInput& left, const DistributedInput& right,
                         const JoinOptions& join, const PlacementOptions& options = {});

/// For an operation that needs the rows of each key together, and whose result has the columns
/// `keys`. With no keys, all rows are one group.
PlacementPlan place_grouping(const DistributedInput& input, const std::vector<std::string>& keys,
                             const PlacementOptions& options = {});

std::string to_string(const Distribution& distribution);
std::string to_string(const PlacementPlan& plan);

}  // namespace rabbet
