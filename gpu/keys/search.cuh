#pragma once

// Searches sorted key columns for the rows of a batch.

#include <cstdint>
#include <span>
#include <vector>

#include "gpu/keys/columns.cuh"
#include "gpu/memory.hpp"
#include "gpu/rows.hpp"

namespace rabbet::gpu {

struct SearchedColumn {
  Reader wanted;
  ColumnView key;
  std::uint8_t seen;  ///< How the keys run. Without a `Seen` against it: ascending, NULL last.
};

/// A batch's rows against sorted keys, as a kernel takes them.
struct SearchView {
  const SearchedColumn* columns;
  std::size_t count;
  RowsView sorted;  ///< The row of the keys at each position.

  RABBET_DEVICE bool has_null(std::size_t row) const {
    bool found = false;
    for (std::size_t c = 0; c < count; ++c) found |= columns[c].wanted.column.slot(row).is_null();
    return found;
  }

  /// Negative if the row sorts before the key at a position, and 0 if they are equal. It is long,
  /// and a kernel may search several times.
  __attribute__((noinline)) RABBET_DEVICE int order(std::size_t row, std::size_t position) const {
    for (std::size_t c = 0; c < count; ++c) {
      const auto& [wanted, key, seen] = columns[c];
      const int sign = compare(key.domain, wanted.read(row), key.read(sorted[position]));
      const bool by_null = sign == only_a_null || sign == only_b_null;
      if (sign != 0) return (seen & (by_null ? nulls_first : falling)) != 0 ? -sign : sign;
    }
    return 0;
  }

  /// The first position in [`low`, `high`) whose key is after the row, or with `or_equal` not
  /// before it; else `high`.
  RABBET_DEVICE std::size_t first_after(std::size_t row, bool or_equal, std::size_t low,
                                        std::size_t high) const {
    return first_above(Beyond{*this, row, or_equal ? 1 : 0}, low, high, 0);
  }

 private:
  struct Beyond {
    const SearchView& in;
    std::size_t row;
    int bound;

    RABBET_DEVICE unsigned operator[](std::size_t position) const {
      return in.order(row, position) < bound ? 1 : 0;
    }
  };
};

/// A `SearchView` with the memory that it needs.
class Search {
 public:
  /// The batch has the leading key columns. `seen` has an entry for each key column, or none.
  Search(const Context& context, const Batch& wanted, const KeyColumns& keys,
         std::span<const std::uint8_t> seen)
      : wanted_(context, wanted) {
    std::vector<SearchedColumn> columns;
    for (std::size_t c = 0; c < wanted_.columns.size(); ++c) {
      const ColumnView& key = keys.columns[c].view;
      columns.push_back({Reader(wanted_.columns[c].view, key.domain), key,
                         seen.empty() ? std::uint8_t{0} : seen[c]});
    }
    columns_ = make_copy<SearchedColumn>(context.working, columns);
  }

  SearchView view(const Selection& sorted) const {
    return {columns_.data(), columns_.size(), RowsView(sorted)};
  }

 private:
  KeyColumns wanted_;
  Buffer<SearchedColumn> columns_;
};

}  // namespace rabbet::gpu
