#pragma once

#include <memory>
#include <optional>
#include <string>

#include "exec/call.hpp"
#include "planner/statistics.hpp"

namespace rabbet {

/// One input's keys, and their statistics: at first the row count alone, then a sample, and exact
/// facts only where a plan would rest on them.
class ProfiledKeys {
 public:
  /// Every column of `keys` is a key column.
  ProfiledKeys(const Engine& engine, const Table& keys, bool nulls_equal);

  const KeyStatistics& statistics() const { return statistics_; }

  /// For a join, the rows of its other side bound what is worth knowing about this one.
  KeySample sample(std::optional<std::uint64_t> other_rows = {});
  /// Counts the keys again from a larger sample. What has been verified stays.
  void look_closer(std::size_t size);
  /// Takes a sample that was made earlier.
  void adopt(const KeySample& sample);
  /// Some of these keys, which stand for all: they start with these statistics.
  ProfiledKeys represented_by(const Table& keys) const;
  bool sampled() const { return sampled_; }
  /// Makes exact what `strategy` needs of these keys. False if that was so already.
  bool verify(Strategy strategy);

  /// `strategy` must have been verified.
  std::shared_ptr<KeyTable> build(Strategy strategy, TableContent content, bool any_order = false);
  Grouping group(Strategy strategy, TableContent content);
  std::shared_ptr<KeyIndex> index(Strategy strategy);

 private:
  TableSpec spec(Strategy strategy, TableContent content) const;

  const Engine& engine_;
  std::unique_ptr<KeySet> set_;
  bool nulls_equal_;
  KeyStatistics statistics_;
  bool sampled_ = false, span_verified_ = false, order_verified_ = false;
};

/// Chooses and verifies the strategy of a table on sampled keys, for probes that are not yet known.
Strategy plan_table(const Engine& engine, ProfiledKeys& keys, bool members_only,
                    const Hints& hints);

/// Profiles the keys as far as the choice needs, and plans their grouping. The plan has one step.
Plan plan_grouping(const Engine& engine, std::string operation, ProfiledKeys& keys, bool with_ids,
                   const Hints& hints);

}  // namespace rabbet
