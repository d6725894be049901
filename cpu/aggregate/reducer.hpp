#pragma once

// Shares the rows of a grouping among threads, and leaves one record for each group.

#include "core/operators.hpp"
#include "cpu/aggregate/record.hpp"

namespace rabbet::cpu {

/// Row i of the grouping is `rows[i]` of the layout's sources. The states know it as i.
Records reduce(const Context& context, const RecordLayout& layout, const Grouping& groups,
               const Selection& rows);

struct KnownRecords {
  Records records;
  Selection unknown;  ///< The rows whose keys are not among the groups'.
};

/// For groups of the leading rows of `keys`. It finds a row's group just before it needs it.
KnownRecords reduce_known(const Context& context, const RecordLayout& layout,
                          const Grouping& groups, const Table& keys);

}  // namespace rabbet::cpu
