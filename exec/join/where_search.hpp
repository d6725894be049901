#pragma once

// Testing each pair of a key that many rows share takes quadratic time, however few pairs pass.
// A search finds the pairs that pass without a look at the others.

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>

#include "core/lease.hpp"
#include "exec/call.hpp"
#include "exec/join/spec.hpp"

namespace rabbet {

class WhereIndex;

/// It makes its index only once testing pairs would have cost as much. Threads may share one.
class WhereSearch {
 public:
  /// Null unless the job, whose `table` has just been built, could have a use for one. If the index
  /// does not fit in memory, it throws `LimitReached` so that the join is split; where the spec
  /// rules that out, it does without.
  static std::shared_ptr<WhereSearch> of(const Engine& engine, const JoinJob& job, Side build,
                                         std::shared_ptr<const KeyTable> table);

  WhereSearch(const Engine& engine, JoinJob job, Side build, std::shared_ptr<const KeyTable> table);
  ~WhereSearch();

  /// For a streamed join: holds the memory for the index until that is made.
  void reserve_memory();

  /// Whether a batch has so many pairs to test that a search would be quicker.
  static bool suits(const Batch& probe, std::uint64_t pairs);
  /// For such a batch: whether to search it, by one of the calls below.
  bool ready(std::uint64_t pairs);

  /// Only once the probing has ended.
  bool was_used() const { return index_ != nullptr; }

  /// Fewer matches, which include all that pass. The batch must outlive them.
  std::unique_ptr<Matches> narrow(const Batch& probe, std::unique_ptr<Matches> all) const;
  /// Sets the mask at the rows that have a partner.
  void mark_probe_rows(const Batch& probe, const Mask& marks) const;
  /// Sets the mask at the build rows that the batch is a partner for. No later call finds them.
  void mark_build_rows(const Batch& probe, const Mask& marks);

 private:
  std::size_t index_bytes() const;
  void make_index();

  Engine engine_;
  JoinJob job_;
  Side build_;
  std::shared_ptr<const KeyTable> table_;
  std::mutex mutex_;
  std::uint64_t pairs_ = 0;
  bool tried_ = false;
  std::optional<Charge> reserved_;
  std::unique_ptr<WhereIndex> index_;
};

}  // namespace rabbet
