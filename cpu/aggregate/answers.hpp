#pragma once

// Each fold as the states that it needs in a record, and the way from those to its answer.

#include <functional>

#include "core/operators.hpp"
#include "cpu/aggregate/record.hpp"

namespace rabbet::cpu {

struct GroupRecords {
  Records records;
  std::size_t size = 0;
  /// The groups from this one on know their rows as positions in `late_rows`.
  std::size_t first_late = 0;
  Selection late_rows = {};
};

/// May throw `NeedsWideStates`. It views the context and the fold.
using Finisher = std::function<FoldedGroups::Answer(const GroupRecords&)>;

struct StateChoice {
  bool wide;  ///< States that hold any values.
  bool large_groups;
};

Finisher plan_count(const Context& context, const Fold& fold, RecordLayout& layout);
Finisher plan_sum(const Context& context, const Fold& fold, StateChoice choice,
                  RecordLayout& layout);
Finisher plan_extreme(const Context& context, const Fold& fold, StateChoice choice,
                      RecordLayout& layout);

}  // namespace rabbet::cpu
