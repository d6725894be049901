#pragma once

// The size of a join that makes pairs, without its result.

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>

#include "exec/join/pairs.hpp"

namespace rabbet {

/// Only conditions make counting slow, since each pair must then be tested.
enum class Counting : std::uint8_t { exact, sampled };

struct Headcount {
  std::uint64_t rows = 0;
  std::uint64_t untested_pairs = 0;  ///< If there are any, `rows` is an estimate.
  std::size_t most_partners = 0;     ///< Of one probe row.
  std::string heaviest_key = {};     ///< That row's, and where its partners are.

  void operator+=(const Headcount& other);
};

class Census {
 public:
  /// Of the job's tables, only the build side's needs its rows.
  Census(const Engine& engine, const JoinJob& job, Side build,
         std::shared_ptr<const KeyTable> table, Counting counting);

  /// Threads may add different batches of the probe side at once.
  void add(const Batch& batch);
  /// The build rows that the join keeps without a partner.
  std::uint64_t leftovers() const;
  Headcount finish() const;

 private:
  Headcount count_pairs(const PairJoin::Probed& probed) const;

  const Engine& engine_;
  const JoinJob& job_;
  Side build_, probe_;
  std::shared_ptr<const KeyTable> table_;
  Counting counting_;
  Conditions conditions_;
  std::optional<PairJoin> tested_;  ///< If there are conditions.
  Mask marks_;                      ///< Of keys, if there are none and leftovers are kept.
  std::mutex mutex_;
  Headcount total_;
};

/// Throws a `MemoryError` that gives the rows and the heaviest key, if a result with rows of this
/// size cannot be held.
void check_result_fits(const Engine& engine, double row_bytes,
                       FunctionRef<Headcount(Counting)> count);

}  // namespace rabbet
